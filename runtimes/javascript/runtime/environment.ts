// Node's globals and modules. The order of the first imports matters: each package loads with those above it.

import "./prelude.ts";
import "core-js/modules/es.promise.js";
import "core-js/modules/es.promise.all-settled.js";
import "core-js/modules/es.promise.any.js";
import "core-js/modules/es.promise.finally.js";
import "core-js/modules/es.promise.try.js";
import "core-js/modules/es.promise.with-resolvers.js";
import "core-js/modules/es.array.from-async.js";
import "core-js/modules/web.url.js";
import "core-js/modules/web.url.can-parse.js";
import "core-js/modules/web.url.to-json.js";
import "core-js/modules/web.url-search-params.js";
import "core-js/modules/web.url-search-params.size.js";
import "core-js/modules/web.structured-clone.js";
import "./web/abort.ts";
import { buffer } from "./node/buffer.ts";

import assert from "assert";
import events from "events";
import * as codec from "hookcell:plugin/codec@1.0.0";
import * as context from "hookcell:plugin/context@1.0.0";
import * as effects from "hookcell:plugin/effects@1.0.0";
import * as env from "hookcell:plugin/env@1.0.0";
import * as event from "hookcell:plugin/event@1.0.0";
import * as exec from "hookcell:plugin/exec@1.0.0";
import * as http from "hookcell:plugin/http@1.0.0";
import * as notify from "hookcell:plugin/notify@1.0.0";
import * as socket from "hookcell:plugin/socket@1.0.0";
import * as transcript from "hookcell:plugin/transcript@1.0.0";
import path from "path-browserify";
import { Stream } from "readable-stream";
import stringDecoder from "string_decoder";

import { define, fillGaps, type Shape } from "./gaps.ts";
import { timerFunctions } from "./loop.ts";
import { childProcess } from "./node/child-process.ts";
import { console } from "./node/console.ts";
import { crypto, random, webCrypto } from "./node/crypto.ts";
import { fs } from "./node/fs-async.ts";
import { httpClient } from "./node/http.ts";
import { performance, process } from "./node/process.ts";
import { readline, readlinePromises } from "./node/readline.ts";
import { load } from "./node/require.ts";
import { consumers, os, timerPromises, tty, url, util } from "./node/small-modules.ts";
import { fetch, Headers, Response } from "./web/fetch.ts";
import { installLocale } from "./web/locale.ts";
import { installLocalTime } from "./web/local-time.ts";
import { TextDecoder, TextEncoder } from "./web/text.ts";

const hostInterfaces = { codec, context, effects, env, event, exec, http, notify, socket, transcript };
export const modules: Record<string, object> = {
  assert,
  "assert/strict": assert.strict,
  buffer,
  child_process: childProcess,
  console,
  crypto,
  events,
  fs,
  "fs/promises": fs.promises,
  http: httpClient("http:"),
  https: httpClient("https:"),
  module: { createRequire: () => (name: string) => load(name, modules) },
  os,
  path: Object.assign(path, { toNamespacedPath: (name: string) => name }),
  "path/posix": path,
  perf_hooks: { performance },
  process,
  readline,
  "readline/promises": readlinePromises,
  stream: Stream,
  "stream/promises": Stream.promises,
  "stream/consumers": consumers,
  string_decoder: stringDecoder,
  timers: { ...timerFunctions, promises: timerPromises },
  "timers/promises": timerPromises,
  tty,
  url,
  util,
  "util/types": util.types,
};

define(globalThis, { ...timerFunctions, console, process, performance, crypto: webCrypto });
define(globalThis, { fetch, Headers, Response, TextDecoder, TextEncoder });
// QuickJS's own generator would start from the snapshot's state in every call.
define(Math, { random });
Reflect.deleteProperty(path, "win32");
Reflect.deleteProperty(globalThis, "self");
installLocalTime();
installLocale();

const node = JSON.parse(NODE_SHAPE) as { globals: Shape; modules: Record<string, Shape> };
for (const [name, shape] of Object.entries(node.modules)) fillGaps((modules[name] ??= {}), shape, `${name}.`);
fillGaps(globalThis, node.globals, "");
for (const [name, functions] of Object.entries(hostInterfaces)) modules[`hookcell:plugin/${name}@1.0.0`] = functions;
