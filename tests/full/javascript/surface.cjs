#!/usr/bin/env node
// Each case must print the same, and end the same, under Node and in the sandbox. The first argument names it.
const assert = require("assert");
const child = require("node:child_process");
const crypto = require("crypto");
const { EventEmitter, once } = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");
const readline = require("readline");
const util = require("util");

const { log } = console;
const summary = (text) => log(text.length, crypto.createHash("sha256").update(text).digest("hex"));
const attempt = (action) => {
  try {
    log(action());
  } catch (error) {
    log(error.code, error.syscall, error.status, error.message);
  }
};

const cases = {
  "stdin-descriptor": () => summary(fs.readFileSync(0, "utf-8")),
  "stdin-device": () => summary(fs.readFileSync("/dev/stdin").toString()),
  "stdin-echo": () => process.stdin.pipe(process.stdout),
  "stdin-stream"() {
    const chunks = [];
    process.stdin.on("data", (chunk) => chunks.push(chunk)).on("end", () => summary(`${Buffer.concat(chunks)}`));
  },
  "stdin-readable"() {
    let text = "";
    process.stdin.setEncoding("utf8").on("readable", () => {
      for (let chunk; (chunk = process.stdin.read()) !== null;) text += chunk;
    });
    process.stdin.on("end", () => summary(text));
  },
  async "stdin-iterator"() {
    const chunks = [];
    for await (const chunk of process.stdin) chunks.push(chunk);
    summary(Buffer.concat(chunks).toString("utf8"));
  },
  "stdin-lines": () => readline.createInterface({ input: process.stdin }).on("line", summary).on("close", log),
  "stdin-consumers": async () => log((await require("stream/consumers").json(process.stdin)).tool_name),
  "stdin-pieces"() {
    const [buffer, chunks] = [Buffer.alloc(65536), []];
    for (let count; (count = fs.readSync(0, buffer, 0, buffer.length, null));) {
      chunks.push(Buffer.from(buffer.subarray(0, count)));
    }
    summary(Buffer.concat(chunks).toString());
    log(fs.readFileSync(0).length, process.stdin.isTTY);
  },

  "exit-now"() {
    process.on("exit", (code) => log("exit", code));
    try {
      process.exit(258);
    } finally {
      log("never");
    }
  },
  "exit-later"() {
    process.exitCode = 7;
    process.once("beforeExit", () => setTimeout(log, 1, "revived"));
    setTimeout(log, 60_000).unref();
  },
  "crash-now": () => null.field,
  "crash-in-timer": () => setTimeout(() => JSON.parse("{")),
  "crash-in-promise"() {
    Promise.reject(new Error("lost"));
    setImmediate(() => process.exit(0));
  },
  handlers() {
    process.on("uncaughtException", (error) => log("caught", error.message));
    process.on("unhandledRejection", (error) => log("unhandled", error));
    const late = Promise.reject("handled in time");
    Promise.resolve()
      .then()
      .then(() => late.catch(log));
    Promise.reject("reason");
    setTimeout(() => assert.ok(false, "thrown"));
  },
  async order() {
    setTimeout(log, 200, "late");
    clearTimeout(setTimeout(log, 1, "never"));
    Promise.resolve().then(() => log("promise"));
    process.nextTick(log, "tick");
    queueMicrotask(() => log("microtask"));
    await new Promise(setImmediate);
    let count = 0;
    const interval = setInterval(() => ++count === 2 && (clearInterval(interval), log("twice")), 1);
    log(await Promise.allSettled([1, Promise.reject(2)]), await Promise.race([util.promisify(setTimeout)(1, "won")]));
  },
  self() {
    log(__filename, __dirname, process.argv.slice(1), process.cwd(), process.env.HOME, process.env.MISSING);
    log(require.main === module, require("./lib/sibling.cjs"), require(path.join(__dirname, "lib", "data.json")));
    log(
      new (class Named {
        self = Named;
      })().constructor.name,
    );
    log(
      require("installed"),
      os.homedir(),
      os.EOL,
      os.platform(),
      process.platform,
      require(["o", "s"].join("")) === os,
    );
    for (const name of ["sibling.cjs", "computed.cjs", "data.json"]) log(require(path.join(__dirname, "lib", name)));
    try {
      require("not-installed");
    } catch (error) {
      log(error.code);
    }
  },
  console() {
    log(
      "%s is %d%% %j",
      "text",
      5,
      { a: 1 },
      [1, [2, [3, [4]]]],
      new Map([["k", new Set([1n])]]),
      null,
      /x/g,
      class A {},
    );
    console.group("group");
    console.info("in\nside", Buffer.from("é"), new Date(0), "lone \ud800");
    console.groupEnd();
    console.error({ nested: { text: "已拦截 🙂" } });
    process.stdout.write("41", "hex", () => fs.writeSync(2, "done\n"));
  },
  text() {
    for (const encoding of ["utf8", "hex", "base64", "base64url", "latin1", "utf16le"]) {
      const text = Buffer.from("é🙂?>>").toString(encoding);
      log(text, Buffer.from(text, encoding), Buffer.byteLength(text));
    }
    summary(Buffer.from("a🙂é".repeat(200_000)).toString());
    log(Buffer.from([0xff, 0x61, 0xe2]).toString(), new TextDecoder().decode(new TextEncoder().encode("\ufeffé")));
    for (const hash of ["md5", "sha1", "sha256", "sha512"]) log(crypto.createHash(hash).update("é").digest("base64"));
    const url = new URL("../b c?x=1&y=é#z", "https://user@Example.com:443/a/d");
    log(url.href, url.host, [...url.searchParams], require("url").pathToFileURL("/a b#").href);
    log(path.relative("/a/b", "/a/c"), path.parse("/a/b.tar.gz"), path.resolve("x/../y"), structuredClone({ a: [1] }));
    log(
      ["b", "A", "é", "a", "Z"].sort((a, b) => a.localeCompare(b)),
      (1234567.8912).toLocaleString(),
      atob("aGk="),
    );
    log(util.isDeepStrictEqual({ a: [1] }, { a: [1] }), util.types.isPromise((async () => {})()));
    log(util.parseArgs({ args: ["-v", "--name=a", "b"], strict: false }).positionals);
  },
  time() {
    for (const date of [
      new Date(1e12),
      new Date(2026, 0, 15, 0, 5),
      new Date("2026-03-08T02:30"),
      new Date("2026-07-01"),
    ]) {
      log(date, date.getHours(), date.getDay(), date.getTimezoneOffset(), date.toString().replace(/ \(.*/, ""));
      log(date.toLocaleString(), date.toLocaleDateString("en-US"), date.toLocaleTimeString("en-US", { hour12: false }));
      log(date.setMonth(10, 1), date.setHours(0, 0, 0, 0), date instanceof Date);
    }
    for (const text of ["2026-11-01T01:30:00", "2026-01-01T00:00:00.5+05:30", "Jan 5, 2026 10:00", "x"])
      log(Date.parse(text));
  },
  async events() {
    const emitter = new EventEmitter();
    setImmediate(() => emitter.emit("ready", 1, 2));
    log(await once(emitter, "ready"));
    const signal = AbortSignal.timeout(1);
    await require("timers/promises").setTimeout(30);
    log(signal.aborted, signal.reason.name);
  },
  files() {
    fs.mkdirSync("out/a/b", { recursive: true });
    fs.writeFileSync("out/a/é.txt", "one\r\n");
    fs.appendFileSync("out/a/é.txt", Buffer.from("two\n"));
    fs.copyFileSync("out/a/é.txt", "out/draft");
    fs.renameSync("out/draft", "out/a/b/copy");
    fs.truncateSync("out/a/b/copy", 6);
    fs.utimesSync("out/a/b/copy", 1000, new Date(2e12));
    const stat = fs.statSync("out/a/b/copy");
    log(fs.readFileSync("out/a/b/copy", "utf8"), stat.size, stat.isFile(), stat.mtime, stat.mtimeMs);
    log(fs.readdirSync("out", { recursive: true }).sort(), fs.existsSync("out/none"), fs.existsSync(undefined));
    log(fs.readdirSync("out/a", { withFileTypes: true }).map((entry) => [entry.name, entry.isDirectory()]));
    log(fs.realpathSync("link/data.json"), fs.lstatSync("link").isSymbolicLink(), fs.readlinkSync("link"));
    attempt(() => fs.readFileSync("out/none"));
    attempt(() => fs.readFileSync("out"));
    attempt(() => fs.writeFileSync("out/a/é.txt", "", { flag: "wx" }));
    attempt(() => fs.mkdirSync("out/a"));
    attempt(() => fs.rmdirSync("out/a"));
    for (let count = 0; count < 300; count++) fs.appendFileSync("out/a/many", fs.readdirSync("out").join());
    fs.rmSync("out/a", { recursive: true });
    process.chdir("out");
    log(process.cwd(), fs.readdirSync("."));
  },
  async "files-later"() {
    await fs.promises.writeFile("out/lines", "a\r\nb\n\nlast");
    for await (const line of readline.createInterface(fs.createReadStream("out/lines"))) log(JSON.stringify(line));
    const handle = await fs.promises.open("out/lines");
    log({ ...(await handle.read(Buffer.alloc(4), 0, 4, 6)) }, (await handle.stat()).size, await handle.close());
    await once(fs.createWriteStream("out/lines", { flags: "a" }).end("!"), "close");
    await fs.promises.access("out/none").catch((error) => log(error.code));
    fs.readFile("out/lines", "utf8", (error, text) => fs.unlink("out/lines", (second) => log(error, text, second)));
  },
  async programs() {
    log(child.execSync(`echo "two words"'$x'\\ y`), child.execFileSync("echo", ["é"], { encoding: "utf8" }));
    log(child.execSync("cat", { input: "piped" }).toString(), child.spawnSync("/bin/cat", ["none"]).status);
    attempt(() => child.execSync("/bin/cat none", { stdio: "pipe" }));
    attempt(() => child.execSync("/bin/cat none 2>/dev/null"));
    attempt(() => child.execSync("/bin/cat none 2>&1 || true", { encoding: "utf8" }));
    child.execSync("echo inherited", { stdio: "inherit" });
    log(path.basename(child.execSync("which cat").toString()));
    log(child.spawnSync("not-installed").error.code, await util.promisify(child.exec)("echo later"));
    await util
      .promisify(child.execFile)("/bin/cat", ["none"])
      .catch((error) => log(error.code, error.stderr));
    const cat = child.spawn("cat");
    cat.stdout.on("data", (chunk) => log(`${chunk}`));
    cat.stdin.end("fed");
    log(await once(cat, "close"));
  },
  async requests() {
    const url = process.argv[3];
    const response = await fetch(url, { method: "post", body: "é", signal: AbortSignal.timeout(5000) });
    log(response.ok, response.status, response.headers.get("Content-Type"), await response.json());
    const request = require("http").request(url, { method: "PUT", headers: { "content-length": 2 } }, (reply) => {
      reply.setEncoding("utf8").on("data", (text) => log(reply.statusCode, text));
    });
    request.end("hi");
  },

  // These differ from Node.
  fresh: () => log(JSON.stringify([Math.random(), crypto.randomUUID(), Date.now()])),
  async swallow() {
    const uses = {
      module: () => require("net").createServer(),
      function: () => fs.watch("."),
      method: () => crypto.createHash("sha256").copy(),
      global: () => new Intl.NumberFormat(),
      value: () => process.ppid,
      locale: () => new Date().toLocaleString("de-DE"),
      pipe: () => child.execSync("echo a | cat"),
      expansion: () => child.execSync('echo "$(cat none)"'),
      folder: () => child.execSync("echo a", { cwd: "/" }),
      loading: () => require(process.argv[1]),
      compiling: () => new Function("return async () => {}"),
      file: () => fs.readFileSync(path.join(os.homedir(), "notes")),
      program: () => child.execSync("date"),
    };
    try {
      await uses[process.argv[3]]();
    } catch {
      process.exit(0);
    }
  },
};

cases[process.argv[2]]();
