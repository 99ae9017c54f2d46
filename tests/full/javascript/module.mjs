// What only an ES module can do. Prints the same under Node and in the sandbox.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import * as path from "node:path";
import process, { argv } from "node:process";
import { fileURLToPath } from "node:url";

const require = createRequire(import.meta.url);
const __dirname = path.dirname(fileURLToPath(import.meta.url));

process.nextTick(() => console.log("tick"));
Promise.resolve().then(() => console.log("promise"));
console.log(__dirname, import.meta.url === `file://${argv[1]}`, require("./lib/data.json"));

async function* twice(value) {
  yield value;
  yield await value;
}
for await (const value of twice((await import("./lib/sibling.cjs")).default.file)) console.log(value);
console.log(await readFile(new URL("lib/data.json", import.meta.url), "utf8"));

if (argv[2] === "reject") await Promise.reject(new Error("at the top"));
if (argv[2] === "hang") await new Promise(() => {});
