import process from "node:process";
import type { PreTrainedModel, PreTrainedTokenizer, Tensor } from "@huggingface/transformers";
import { normalise } from "../../world/text/vectors.ts";

export interface EmbeddingRequest {
  model: string;
  modelFolder: string;
  maxTokens: number;
  texts: string[];
}

export type EmbeddingReply = { vectors: Float32Array[] } | { loadFailure: string };

interface Encoder {
  tokenizer: PreTrainedTokenizer;
  network: PreTrainedModel;
  Tensor: typeof Tensor;
}

const TOKENS_PER_BATCH = 512;
/** Far more than a token's usual length: it only spares the tokenizer a very long text. */
const MAX_CHARACTERS_PER_TOKEN = 20;

const scope = self as unknown as Worker;
let encoder: Encoder | undefined;

scope.onmessage = async ({ data: request }: MessageEvent<EmbeddingRequest>) => {
  scope.postMessage(await answer(request));
};

async function answer({ model, modelFolder, maxTokens, texts }: EmbeddingRequest): Promise<EmbeddingReply> {
  try {
    encoder ??= await load(model, modelFolder);
  } catch (error) {
    return { loadFailure: explain(error as Error, model, modelFolder) };
  }
  return { vectors: await embed(encoder, texts, maxTokens) };
}

function explain({ message }: Error, model: string, modelFolder: string): string {
  if (/onnxruntime_binding/.test(message)) {
    return `Cannot embed texts on this system (${process.platform}, ${process.arch}): the ONNX runtime has no build that ` +
      "runs here. It has builds for Linux, Windows and Apple silicon. On an Intel Mac, use a Linux container.";
  }
  return `Cannot load the embedding model "${model}" (${message.split("\n")[0]}). The first run downloads it (90 MB) ` +
    `from huggingface.co into "${modelFolder}": check the connection, or set LMAGENT_MODELS to a copy of that folder.`;
}

async function load(model: string, modelFolder: string): Promise<Encoder> {
  // A worker's `location.origin` is "null", from which the library would try to build a URL.
  Object.defineProperty(globalThis, "location", { value: undefined });
  const { AutoModel, AutoTokenizer, env, Tensor } = await import("@huggingface/transformers");
  env.useBrowserCache = false;
  env.cacheDir = modelFolder;
  const tokenizer = await AutoTokenizer.from_pretrained(model);
  const network = await AutoModel.from_pretrained(model, {
    // Quantised weights scale by the whole batch, which would make a vector depend on its company.
    dtype: "fp32",
    // Idle threads would otherwise spin on the cores that the shards need.
    session_options: { extra: { session: { intra_op: { allow_spinning: "0" } } } },
  });
  return { tokenizer, network, Tensor };
}

/** Padding changes a vector's last bits, and wastes time, so only texts with equally many tokens share a batch. */
async function embed(encoder: Encoder, texts: string[], maxTokens: number): Promise<Float32Array[]> {
  const tokens = texts.map((text) => {
    const ids = encoder.tokenizer.encode(text.slice(0, maxTokens * MAX_CHARACTERS_PER_TOKEN));
    // The last token marks the end, and stays.
    return ids.toSpliced(maxTokens - 1, ids.length - maxTokens);
  });
  const vectors = new Array<Float32Array>(texts.length);
  for (const [length, rows] of Map.groupBy(texts.keys(), (row) => tokens[row].length)) {
    while (rows.length > 0) {
      const batch = rows.splice(0, Math.ceil(TOKENS_PER_BATCH / length));
      const embedded = await embedBatch(encoder, batch.map((row) => tokens[row]));
      batch.forEach((row, index) => vectors[row] = embedded[index]);
    }
  }
  return vectors;
}

/** A text's vector is the mean of its tokens' states, at unit length. */
async function embedBatch({ network, Tensor }: Encoder, batch: number[][]): Promise<Float32Array[]> {
  const ids = BigInt64Array.from(batch.flat(), BigInt);
  const shape = [batch.length, batch[0].length];
  const { last_hidden_state: { data: states, dims: [, length, dimensions] } } = await network({
    input_ids: new Tensor("int64", ids, shape),
    attention_mask: new Tensor("int64", new BigInt64Array(ids.length).fill(1n), shape),
  });
  return batch.map((_, row) => {
    const sum = new Float32Array(dimensions);
    for (let token = row * length; token < (row + 1) * length; token++) {
      for (let dimension = 0; dimension < dimensions; dimension++) {
        sum[dimension] += states[token * dimensions + dimension];
      }
    }
    return normalise(sum);
  });
}
