// Usage: main.js script|plugin SOURCE OUTPUT. Prints, as JSON, the author's files that went in.
//
// The component is a snapshot of QuickJS with the runtime started. The author's code is in it compiled but not run.

import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { componentize } from "componentize-qjs";
import esbuild from "esbuild";

import { bundleProgram, WITHOUT_NATIVE_PROMISES } from "./program.js";
import { describeNode } from "./node-shape.js";

const tools = fileURLToPath(new URL("..", import.meta.url));
const [world, source, output] = process.argv.slice(2);

/** @param {string} folder */
function mainFileOf(folder) {
  const { main = "src/index.ts" } = JSON.parse(
    new TextDecoder().decode(fs.readFileSync(path.join(folder, "package.json"))),
  );
  return path.resolve(folder, main);
}

/** @param {esbuild.OnLoadArgs} file */
async function lower({ path: file }) {
  // This one awaits nothing, and takes a prototype from a real async generator.
  if (file.includes("node-inspect-extracted")) return undefined;
  const loader = file.endsWith(".ts") ? "ts" : "js";
  const { code } = await esbuild.transform(fs.readFileSync(file), { loader, supported: WITHOUT_NATIVE_PROMISES });
  return { contents: code };
}

/**
 * The streams package imports a `process` made for browsers, whose `nextTick` is a timer. Each write would then keep
 * the event loop alive.
 * @param {esbuild.PluginBuild} build
 */
function useOwnProcess(build) {
  build.onResolve({ filter: /^process\/$/ }, () => ({ path: "process", namespace: "own" }));
  build.onLoad({ filter: /./, namespace: "own" }, () => ({ contents: "module.exports = globalThis.process;" }));
}

/** @param {import("../runtime/program.ts").Program} program */
async function bundleRuntime(program) {
  const { outputFiles } = await esbuild.build({
    absWorkingDir: tools,
    entryPoints: [`runtime/${world}.ts`],
    bundle: true,
    write: false,
    format: "esm",
    minifyWhitespace: true,
    legalComments: "none",
    external: ["hookcell:*", "wasi:*"],
    define: {
      PROGRAM: JSON.stringify(JSON.stringify(program)),
      NODE_SHAPE: JSON.stringify(JSON.stringify(describeNode())),
    },
    plugins: [
      { name: "process", setup: useOwnProcess },
      { name: "lower", setup: (build) => build.onLoad({ filter: /\.[cm]?[jt]s$/ }, lower) },
    ],
    logLevel: "error",
  });
  return outputFiles[0].text;
}

try {
  const isPlugin = world === "plugin";
  const { program, files } = await bundleProgram(fs.realpathSync(isPlugin ? mainFileOf(source) : source), isPlugin);
  const { component } = await componentize({
    witPath: path.join(tools, "build/wit"),
    world,
    jsSource: await bundleRuntime(program),
    sync: true,
    // Counting references frees nearly everything, and a search for cycles would touch each page of the snapshot.
    disableGc: true,
  });
  fs.writeFileSync(output, component);
  console.log(JSON.stringify(files));
} catch (error) {
  const { errors, message } = /** @type {import("esbuild").BuildFailure} */ (error);
  // The notes on an error that came through our plugin only trace our own code.
  const shown = errors?.map((it) => (it.pluginName ? { ...it, pluginName: "", notes: [] } : it));
  console.error(shown ? esbuild.formatMessagesSync(shown, { kind: "error" }).join("").trim() : message);
  process.exitCode = 1;
}
