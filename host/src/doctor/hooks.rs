//! Checks hookcell's own side: its folders, its config and each hook.

use std::path::Path;
use std::slice;

use super::Level::{Problem, Warning};
use super::{Findings, program};
use crate::capability::find_program;
use crate::config::{Drift, Layers};
use crate::model::{Hook, Layer, Mode, Script, ScriptLanguage, Source};
use crate::platform::audit;
use crate::setup::precompile;
use crate::store::log::Log;
use crate::store::{BaseFolders, CONFIG_FILE, Installation, permissions};

const POSIX_IMPORT: &[u8] = b"hookcell:plugin/posix";
const MEND_CONFIG: &str = "Mend that; until then every guarded action is blocked";

pub fn check(installation: &Installation, cwd: &Path, findings: &mut Findings) {
    check_folders(installation, findings);
    let layers = match Layers::load(&installation.plugins(), cwd, Ok(Vec::new())) {
        Ok(layers) => layers,
        Err(error) => return findings.add(Problem, "config", format_args!("{error:#}"), MEND_CONFIG),
    };
    for error in &layers.broken {
        findings.add(Problem, "config", format_args!("{error:#}"), MEND_CONFIG);
    }
    if let Some(drift) = &layers.drift {
        let level = if let Drift::Deleted(_) = drift { Warning } else { Problem };
        findings.add(level, "untrusted-project", drift.describe(), drift.remedy());
    }
    if layers.policy.syslog
        && let Err(error) = audit::send_to_syslog("")
    {
        let finding = format_args!("the policy copies the log to syslog, which cannot be reached: {error}");
        findings.add(Problem, "syslog", finding, "Start the system's log daemon");
    }

    let active = || layers.hooks.iter().filter(|hook| hook.mode != Mode::Off);
    let working = active().filter(|hook| check_hook(installation, hook, &layers.project.root, findings));
    let working: Vec<_> = working.map(|hook| format!("{} ({})", hook.name, hook.layer)).collect();
    if !working.is_empty() {
        findings.ok("hooks", format_args!("These hooks can run: {}", working.join(", ")));
    }
    if layers.broken.is_empty() && !active().any(guards_tools) {
        let fix = "`hookcell add builtin:command-guard` turns the default guard on";
        findings.add(Warning, "no-guard", "no hook can stop a tool call", fix);
    }
}

fn guards_tools(hook: &Hook) -> bool {
    let sees_tools = hook.events.as_ref().is_none_or(|events| events.iter().any(|event| &**event == "PreToolUse"));
    sees_tools && hook.mode == Mode::Enforce && !hook.background
}

fn check_folders(installation: &Installation, findings: &mut Findings) {
    let folders = &installation.folders;
    if installation.cache.is_err() {
        let cache = folders.cache();
        let finding = format_args!("others can change {}, so each call compiles its plugins", cache.display());
        findings.add(Problem, "permissions", finding, format_args!("rm -r {}", cache.display()));
    }
    if let Ok(cache) = &installation.cache
        && let Err(error) = cache.put("doctor", b"written")
    {
        let finding = format_args!("each call compiles what is not cached yet: {error:#}");
        findings.add(Problem, "cache", finding, "Make it a folder that you can write, on a disk with room");
    }
    let config = folders.config().join(CONFIG_FILE);
    for path in [folders.config(), config, folders.data(), folders.trust()] {
        if permissions::anyone_can_write(&path) {
            let finding = format_args!("any user can change {}, and so your hooks", path.display());
            findings.add(Problem, "permissions", finding, format_args!("chmod go-w {}", path.display()));
        }
    }
    let log = Log::of(folders);
    if let Err(error) = log.append("") {
        let finding = format!("decisions are not logged: {}: {error}", log.current().display());
        findings.add(Problem, "log", finding, "Make it a file that you can write, on a disk with room");
    }
}

/// Returns whether the hook's plugin can run.
fn check_hook(installation: &Installation, hook: &Hook, root: &Path, findings: &mut Findings) -> bool {
    let name = &hook.name;
    if let Err(error) = precompile(installation, slice::from_ref(hook)) {
        let fix = match hook.layer {
            Layer::Managed => "Ask the administrator to mend this hook".into(),
            Layer::Project => "Mend it in the project's hookcell.toml, and run `hookcell trust`".into(),
            _ => format!("Restore the plugin, mend [hooks.{name}], or run `hookcell remove {name}`"),
        };
        findings.add(Problem, "plugin", format_args!("{error:#}"), fix);
        return false;
    }
    if let Some(script) = hook.script().filter(|script| script.language == ScriptLanguage::Bash) {
        let finding =
            format_args!("`{name}` runs in an emulated bash, which can differ from the real one without a word");
        let fix = match &hook.source {
            Source::File(plugin) if plugin.starts_with(installation.folders.adopted()) => "hookcell adopt".into(),
            _ => format!("In [hooks.{name}], put `{}` in the place of `plugin`", Script::bash_command(&script.path)),
        };
        findings.add(Problem, "bash-plugin", finding, fix);
    } else if runs_programs_as_0_2(installation, hook) {
        let finding =
            format_args!("`{name}` was built by hookcell 0.2.0, and its programs now start in another folder");
        findings.add(Warning, "old-script", finding, "Build it again, or run `hookcell adopt` if it was adopted");
    } else if let Some(stale) = installation.plugins().staleness(hook) {
        findings.add(Problem, "stale-script", format_args!("`{name}`: {}", stale.finding), stale.remedy);
    }
    if let Source::Command(line) = &hook.source
        && let Some(missing) = program::missing(line, BaseFolders { home: &installation.folders.home, root }, None)
    {
        let finding = format_args!("the hook `{name}` needs `{missing}`, which is gone");
        findings.add(Problem, "program", finding, format_args!("Restore it, or mend `command` in [hooks.{name}]"));
        return false;
    }
    let programs = hook.grants.exec.values().map(|template| template.program());
    let missing: Vec<_> = programs.filter(|it| find_program(it, root, &installation.folders.home).is_none()).collect();
    if !missing.is_empty() {
        // A hook may be granted a linter for each of several languages.
        let level = if missing.len() == hook.grants.exec.len() { Problem } else { Warning };
        let finding = format_args!("the hook `{name}` cannot find `{}`", missing.join("`, `"));
        findings.add(level, "program", finding, format_args!("Install it, or take it out of [hooks.{name}.grant]"));
    }
    true
}

/// Whether it is a script with an `exec` grant, whose runtime cannot yet say in which folder a program starts.
fn runs_programs_as_0_2(installation: &Installation, hook: &Hook) -> bool {
    let (Ok(plugin), Some(_)) = (&hook.plugin, hook.script()) else { return false };
    if hook.grants.exec.is_empty() {
        return false;
    }
    let wasm = installation.plugins().bytes(&hook.source, &plugin.digest);
    wasm.is_ok_and(|wasm| !wasm.windows(POSIX_IMPORT.len()).any(|bytes| bytes == POSIX_IMPORT))
}
