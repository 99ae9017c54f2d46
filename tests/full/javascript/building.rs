//! What goes into a script's plugin, and what must not.

use std::fs;

use crate::harness::{World, events, feed};

#[test]
fn typescript_is_built_without_being_run_or_taking_in_the_environment() {
    let world = World::new();
    let lines = [
        "\u{feff}#!/usr/bin/env tsx",
        "import fs from 'fs';",
        "import { Code } from './code.js';",
        "const code: number = Code.Deny;",
        "if (require.main === module) process.exitCode = code;",
        "try { fs.writeFileSync(__dirname + '/ran', ''); } catch { console.error('confined', process.env.TOKEN); }",
    ];
    world.write("typed.ts", lines.join("\r\n"));
    world.write("code.ts", "export enum Code { Deny = 2 }");
    let mut build = world.authoring(&["build", "typed.ts", "-o", "typed.wasm"]);
    feed(build.env("TOKEN", "from-the-build-machine"), b"").assert_success();

    world.run_with(&["./typed.wasm"], &events::bash("ls")).assert_blocked("confined undefined");
    assert!(!world.path("ran").exists());
    let wasm = fs::read(world.path("typed.wasm")).unwrap();
    for trace in ["from-the-build-machine", "tools/hookcell", "hookcell/tools"] {
        assert!(memchr::memmem::find(&wasm, trace.as_bytes()).is_none(), "{trace}");
    }
}

#[test]
fn what_cannot_be_bundled_fails_the_build_by_name() {
    let world = World::new();
    world.write("node_modules/fast-db/index.js", "module.exports = require('./build/fast-db.node');");
    world.write("node_modules/fast-hash/index.js", "module.exports = require('bindings')('hash');");
    for (source, named) in [
        ("try { require('fast-db') } catch {}", "fast-db.node is a native module"),
        ("require('fast-hash')", "fast-hash/index.js is a native module"),
        ("require('left-pad')", "left-pad"),
        ("\nconst = 1", "2 │ const = 1"),
    ] {
        world.write("hook.js", source);
        let reply = world.author(&["build", "hook.js", "-o", "hook.wasm"]);
        reply.assert_error(named);
        assert!(!reply.stderr.contains("esbuild/lib"), "{reply:?}");
    }
}
