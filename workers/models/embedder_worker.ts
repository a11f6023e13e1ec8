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
  const vectors = [];
  // Each text goes alone: 8-bit numbers are scaled to their batch, so in company a text would get another vector.
  for (const text of texts) vectors.push(await embed(encoder, text, maxTokens));
  return { vectors };
}

function explain({ message }: Error, model: string, modelFolder: string): string {
  if (/onnxruntime_binding/.test(message)) {
    return `Cannot embed texts on this system (${process.platform}, ${process.arch}): the ONNX runtime has no build that ` +
      "runs here. It has builds for Linux, Windows and Apple silicon. On an Intel Mac, use a Linux container.";
  }
  return `Cannot load the embedding model "${model}" (${message.split("\n")[0]}). The first run downloads it (23 MB) ` +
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
    // Twice as fast as 32-bit weights, and purchases are predicted as well.
    dtype: "q8",
    // One text is too little work to share among threads, so each core gets a worker instead.
    session_options: { intraOpNumThreads: 1 },
  });
  return { tokenizer, network, Tensor };
}

/** A text's vector is the mean of its tokens' states, at unit length. */
async function embed({ tokenizer, network, Tensor }: Encoder, text: string, maxTokens: number): Promise<Float32Array> {
  const all = tokenizer.encode(text.slice(0, maxTokens * MAX_CHARACTERS_PER_TOKEN));
  // The last token marks the end, and stays.
  const ids = BigInt64Array.from(all.toSpliced(maxTokens - 1, all.length - maxTokens), BigInt);
  const { last_hidden_state: { data: states, dims: [, length, dimensions] } } = await network({
    input_ids: new Tensor("int64", ids, [1, ids.length]),
    attention_mask: new Tensor("int64", new BigInt64Array(ids.length).fill(1n), [1, ids.length]),
  });
  const sum = new Float32Array(dimensions);
  for (let token = 0; token < length; token++) {
    for (let dimension = 0; dimension < dimensions; dimension++) {
      sum[dimension] += states[token * dimensions + dimension];
    }
  }
  return normalise(sum);
}
