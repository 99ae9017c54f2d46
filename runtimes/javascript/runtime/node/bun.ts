// As much of Bun as a hook needs to read its event.

import { standIn } from "../gaps.ts";
import { process } from "./process.ts";
import { readStdin, readStdinText } from "./stdio.ts";

const only = (name: string, members: object): object => Object.setPrototypeOf(members, standIn(name));

export const bun = only("Bun", {
  argv: process.argv,
  env: process.env,
  stdin: only("Bun.stdin", {
    text: async () => readStdinText(),
    json: async () => JSON.parse(readStdinText()),
    async *stream() {
      yield readStdin();
    },
  }),
});
