#!/bin/sh
# Installs llama.cpp and small open models (Apache 2.0, by Hugging Face) into lmagent's cache folder.
# Usage: install.sh [MODEL...]. Without a name, it installs the two that the tests use.
# Needs micromamba and curl. Steps that are done are skipped.
set -eu
known="SmolLM2-135M-Instruct SmolLM2-360M-Instruct SmolLM2-1.7B-Instruct SmolVLM-256M-Instruct"
[ $# -gt 0 ] || set -- SmolLM2-135M-Instruct SmolVLM-256M-Instruct
for name; do
  case " $known " in
    *" $name "*) ;;
    *) echo "Cannot install \"$name\": expected one of $known." >&2 && exit 2 ;;
  esac
done

here=$(cd "$(dirname "$0")" && pwd)
folder=$(deno eval --config "$here/../../deno.json" "
  const { cacheFolder } = await import(Deno.args[0]);
  console.log(cacheFolder());" "$here/../../workers/store/cache.ts")/llama
mkdir -p "$folder"
cd "$folder"

[ -x env/bin/llama-server ] || micromamba create -q -y -p "$PWD/env" -c conda-forge 'llama.cpp=*=cpu*'

# Usage: model NAME [MORE_FILES...]
model() {
  name=$1
  shift
  [ ! -f "$name.gguf" ] || return 0
  [ -x converter/bin/python ] || micromamba create -q -y -p "$PWD/converter" -c conda-forge python=3.12 pip
  converter/bin/python -m pip install -q gguf==0.19.0
  mkdir -p "$name"
  for file in config.json tokenizer.json tokenizer_config.json model.safetensors "$@"; do
    curl -fsSL --retry 3 -o "$name/$file" "https://huggingface.co/HuggingFaceTB/$name/resolve/main/$file"
  done
  converter/bin/python "$here/convert.py" "$name" "$name/$name"
  # The file that marks the model as installed goes last.
  [ ! -f "$name/$name.mmproj.gguf" ] || mv "$name/$name.mmproj.gguf" .
  mv "$name/$name.gguf" .
  rm -r "$name"
}

for each; do
  case $each in
    SmolVLM*)
      model "$each" preprocessor_config.json chat_template.json
      echo "Start $each, then pass --base-url http://127.0.0.1:8080/v1:"
      echo "  $PWD/env/bin/llama-server -m $PWD/$each.gguf --mmproj $PWD/$each.mmproj.gguf"
      ;;
    *)
      model "$each"
      echo "Start $each, then pass --base-url http://127.0.0.1:8080/v1 --set mind.images=false:"
      echo "  $PWD/env/bin/llama-server -m $PWD/$each.gguf"
      ;;
  esac
done
rm -rf converter
