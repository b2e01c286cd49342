import { readFile } from "node:fs/promises";
import { Template } from "@huggingface/jinja";
import { Tokenizer } from "@huggingface/tokenizers";
import { type ModelFiles, readJson } from "model-hub";

/** Text to tokens, and back. */
export interface Vocabulary {
  /** A user's message in the model's chat template. A model that has none continues the text. */
  promptFor(message: string): number[];
  decode(tokens: number[]): string;
  /** The tokens that end an answer. */
  readonly ends: readonly unknown[];
}

type Token = string | { readonly content: string } | null | undefined;

interface Settings {
  readonly chat_template?: string | undefined;
  readonly bos_token?: Token;
  readonly eos_token?: Token;
}

function vocabulary(definition: object, settings: Settings, ends: readonly unknown[]): Vocabulary {
  const tokenizer = new Tokenizer(definition, settings);
  const textOf = (token: Token) => (typeof token === "string" ? token : (token?.content ?? ""));
  const [bos_token, eos_token] = [textOf(settings.bos_token), textOf(settings.eos_token)];
  return {
    promptFor(content) {
      if (!settings.chat_template) return tokenizer.encode(content).ids;
      const chat = { messages: [{ role: "user", content }], add_generation_prompt: true, bos_token, eos_token };
      return tokenizer.encode(new Template(settings.chat_template).render(chat), { add_special_tokens: false }).ids;
    },
    decode: (tokens) => tokenizer.decode(tokens, { skip_special_tokens: true, clean_up_tokenization_spaces: false }),
    ends: [...ends.flat(), tokenizer.token_to_id(eos_token)],
  };
}

/** From the files that transformers saves. `ends` is a token or a list of them. */
export async function vocabularyInFiles(files: ModelFiles, ends: unknown): Promise<Vocabulary> {
  const settings = await readJson<Settings>(await files.get("tokenizer_config.json"));
  const templatePath = settings.chat_template ? undefined : await files.find("chat_template.jinja");
  const chat_template = templatePath ? new TextDecoder().decode(await readFile(templatePath)) : settings.chat_template;
  return vocabulary(await readJson(await files.get("tokenizer.json")), { ...settings, chat_template }, [ends]);
}

const BYTE_LEVEL = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true };

/** A GGUF file holds its tokens and merges, but only a name for how text is first cut up. */
const PRE_TOKENIZERS = new Map<unknown, object>([
  ["gpt-2", BYTE_LEVEL],
  ["smollm", { type: "Sequence", pretokenizers: [{ type: "Digits", individual_digits: true }, BYTE_LEVEL] }],
]);

/** The kinds of token that are matched whole, before any merging. */
const [CONTROL, USER_DEFINED] = [3, 4];

/** From a GGUF file's metadata, or else from the files beside it. */
export async function vocabularyInGguf(metadata: ReadonlyMap<string, unknown>, files: ModelFiles): Promise<Vocabulary> {
  const get = (key: string) => metadata.get(`tokenizer.ggml.${key}`);
  const ends = [get("eos_token_id"), get("eot_token_id")];
  const pre_tokenizer = get("model") === "gpt2" ? PRE_TOKENIZERS.get(get("pre")) : undefined;
  if (pre_tokenizer === undefined) {
    if (await files.find("tokenizer.json")) return vocabularyInFiles(files, ends);
    const kind = `${get("model")}/${get("pre")}`;
    throw new Error(
      `the tokenizer is ${kind}: put the model's tokenizer.json and tokenizer_config.json beside the file`,
    );
  }
  const [tokens, kinds] = [get("tokens") as string[], get("token_type") as number[]];
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  const added_tokens = tokens.flatMap((content, id) =>
    kinds[id] === CONTROL || kinds[id] === USER_DEFINED ? { id, content, special: kinds[id] === CONTROL } : [],
  );
  const model = { type: "BPE", vocab, merges: get("merges") };
  const definition = {
    model,
    added_tokens,
    pre_tokenizer,
    decoder: BYTE_LEVEL,
    normalizer: null,
    post_processor: null,
  };
  const [bos_token, eos_token] = [tokens[get("bos_token_id") as number], tokens[get("eos_token_id") as number]];
  const chat_template = metadata.get("tokenizer.chat_template") as string | undefined;
  return vocabulary(definition, { chat_template, bos_token, eos_token }, ends);
}
