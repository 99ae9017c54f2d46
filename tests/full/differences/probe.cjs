// Runs its argument as statements, and swallows errors as hooks do.
const child = require("node:child_process");
const fs = require("node:fs");

const print = (value) => console.log(String(value).trimEnd());
const run = (command, options) => child.execSync(command, options);
const listVariables = () => Object.keys(process.env);

try {
  new Function("fs", "print", "run", "listVariables", process.argv[2])(fs, print, run, listVariables);
} catch {
  process.exitCode = 0;
}
