// Turns an author's files into the text of one function, without running any of them.

import { SourceMap } from "node:module";
import path from "node:path";

import esbuild from "esbuild";

import { adapt } from "./adapt.js";
import { authorsFiles, bundleWithNeighbours } from "./neighbours.js";

/** Nothing runs QuickJS's own promise jobs, so `await` becomes calls on the runtime's `Promise`. */
export const WITHOUT_NATIVE_PROMISES = {
  "async-await": false,
  "async-generator": false,
  "for-await": false,
  "dynamic-import": false,
  using: false,
};

/**
 * @param {string} entry The real path of the first file.
 * @param {boolean} isPlugin A plugin goes to other machines, so its paths are relative.
 */
export async function bundleProgram(entry, isPlugin) {
  const folder = path.dirname(entry);
  /** @type {(file: string) => string} */
  const shown = (file) => (isPlugin ? path.relative(folder, file) : file);
  const { outputFiles, metafile, awaits } = await bundleWithNeighbours((neighbours) => {
    const loaders = neighbours.map((file) => `${JSON.stringify(shown(file))}: () => require(${JSON.stringify(file)})`);
    const start = isPlugin
      ? `import hook from "hookcell:entry"; __program.exported = hook;`
      : `import "hookcell:entry";`;
    /** @type {esbuild.BuildOptions & {write: false, metafile: true}} */
    const options = {
      absWorkingDir: folder,
      stdin: { contents: `import "hookcell:neighbours"; ${start}`, resolveDir: folder },
      bundle: true,
      write: false,
      metafile: true,
      platform: "node",
      keepNames: true,
      sourcemap: "inline",
      sourcesContent: false,
      supported: { "dynamic-import": false },
      logLevel: "silent",
      plugins: [{ name: "hookcell", setup: (build) => adapt(build, { entry, shown, loaders }) }],
    };
    // Only the first format allows sloppy code, and only the second a top-level `await`.
    /** @type {(awaits: boolean) => Promise<esbuild.BuildResult<typeof options> & {awaits: boolean}>} */
    const bundle = async (awaits) => ({
      ...(await esbuild.build({ ...options, format: awaits ? "esm" : "iife" })),
      awaits,
    });
    return bundle(false).catch(() => bundle(true));
  }, entry);

  const [body, map] = outputFiles[0].text.split(/^(?=\/\/# sourceMappingURL=data:.*\n$(?![^]))/m);
  const lowered = await esbuild.transform(
    `(${awaits ? "async " : ""}function (require, module, __program) {${body}})\n${map}`,
    {
      supported: WITHOUT_NATIVE_PROMISES,
      sourcemap: "external",
      sourcesContent: false,
    },
  );
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  const program = {
    path: shown(entry),
    code: lowered.code,
    origins: originsOfLines(lowered, (source) => shown(path.resolve(folder, source))),
    isModule: metafile.inputs[path.basename(entry)]?.format === "esm",
    absent: imports.filter((it) => it.external).map((it) => it.path),
  };
  return { program, files: authorsFiles(metafile, folder) };
}

/**
 * The `file:line` that each line of the code came from, for stack traces.
 * @param {{code: string, map: string}} lowered
 * @param {(source: string) => string} shown
 */
function originsOfLines({ code, map }, shown) {
  const sourceMap = new SourceMap(JSON.parse(map));
  return code.split("\n").map((text, line) => {
    const origin = sourceMap.findEntry(line, text.length - text.trimStart().length);
    const isAuthors =
      "originalSource" in origin && origin.generatedLine === line && !/^<|^runtime[\w-]*:/.test(origin.originalSource);
    return isAuthors ? `${shown(origin.originalSource)}:${origin.originalLine + 1}` : "";
  });
}
