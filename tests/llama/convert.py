"""Converts SmolLM2 or SmolVLM from its makers' weights to GGUF: convert.py SOURCE_FOLDER OUTPUT_STEM.

It needs only llama.cpp's `gguf` package, where the general converter needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy

source, stem = Path(sys.argv[1]), sys.argv[2]


def read_json(name):
    return json.loads((source / name).read_text(encoding="utf-8"))


def weights():
    """Both models are stored as bfloat16, which numpy lacks: it is the upper half of a float32."""
    data = numpy.memmap(source / "model.safetensors", mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(bytes(data[8:start])).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            halves = data[start + first : start + last].view("<u2")
            yield name, (halves.astype("<u4") << 16).view("<f4").reshape(entry["shape"])


def is_visual(name):
    return name.startswith(("model.vision_model", "model.connector"))


def add(writer, names, name, values):
    name = names.get_name(name, try_suffixes=(".weight", ".bias"))
    if values.ndim == 2 and "position" not in name:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)
    else:
        writer.add_tensor(name, values)


def save(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_vocabulary(writer):
    tokenizer = read_json("tokenizer.json")
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def convert_text(text):
    writer = gguf.GGUFWriter(f"{stem}.gguf", "llama")
    head_size = text["hidden_size"] // text["num_attention_heads"]
    writer.add_block_count(text["num_hidden_layers"])
    writer.add_context_length(text["max_position_embeddings"])
    writer.add_embedding_length(text["hidden_size"])
    writer.add_feed_forward_length(text["intermediate_size"])
    writer.add_head_count(text["num_attention_heads"])
    writer.add_head_count_kv(text["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(text["rms_norm_eps"])
    writer.add_rope_freq_base(text["rope_theta"])
    writer.add_rope_dimension_count(head_size)
    add_vocabulary(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, text["num_hidden_layers"])
    for name, values in weights():
        if is_visual(name):
            continue
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring rows of a head, where these weights pair its two halves.
            values = values.reshape(-1, 2, head_size // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        add(writer, names, name.replace("text_model.", ""), values)
    save(writer)


def convert_vision(config):
    writer = gguf.GGUFWriter(f"{stem}.mmproj.gguf", "clip")
    vision, preprocessor = config["vision_config"], read_json("preprocessor_config.json")
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(vision["image_size"])
    # One tile a picture: product pictures arrive small, and the model's default would enlarge each into 17.
    writer.add_vision_preproc_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_mean(preprocessor["image_mean"])
    writer.add_vision_image_std(preprocessor["image_std"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    for name, values in weights():
        if is_visual(name):
            add(writer, names, name, values)
    save(writer)


config = read_json("config.json")
convert_text(config.get("text_config", config))
if "vision_config" in config:
    convert_vision(config)
