import { StringDecoder } from "string_decoder";

import { encode } from "../bytes.ts";
import { rejectOptions, unsupported } from "../gaps.ts";
import { toBuffer } from "../node/buffer.ts";

export class TextEncoder {
  readonly encoding = "utf-8";

  encode(text: unknown = ""): Uint8Array {
    return encode(String(text));
  }
}

export class TextDecoder {
  readonly encoding = "utf-8";
  readonly #decoder = new StringDecoder("utf8");
  readonly #keepsMark: boolean;
  #atStart = true;

  constructor(label = "utf-8", options: { ignoreBOM?: boolean } = {}) {
    if (!/^utf-?8$/i.test(label)) unsupported(`decoding ${label}`);
    rejectOptions("TextDecoder", options, ["fatal"]);
    this.#keepsMark = options.ignoreBOM ?? false;
  }

  decode(input: Uint8Array | ArrayBuffer = new Uint8Array(), { stream = false } = {}): string {
    const text = this.#decoder[stream ? "write" : "end"](toBuffer(input));
    const hasMark = this.#atStart && !this.#keepsMark && text.startsWith("\ufeff");
    this.#atStart = !stream || (this.#atStart && text === "");
    return hasMark ? text.slice(1) : text;
  }
}
