//! OpenAI's Codex CLI.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use crate::agent::abilities::Abilities;
use crate::agent::adapter::{Adapter, Clue, Skip};
use crate::agent::draft::{Draft, Tools, Translation};
use crate::agent::profile::{FailClosedKey, FolderVariable, Profile, TimeoutKey, USERS_SHELL};
use crate::agent::question::Question;
use crate::agent::raw_object::Keys;
use crate::agent::reply_json::ReplyJson;
use crate::agent::{HookEntry, LoadedFile, SettingsScope, output, patch};
use crate::model::{Answer, Event, EventKind, Reply, text};
use crate::store::files;

const PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    command_variables: &["CODEX_THREAD_ID", "CODEX_SANDBOX"],
    folder: ".codex",
    moved_by: Some(FolderVariable { name: "CODEX_HOME", below: "" }),
    files: &[
        (SettingsScope::Project, ".codex/hooks.json"),
        (SettingsScope::User, "hooks.json"),
        (SettingsScope::Managed, "/etc/codex/hooks.json"),
    ],
    // From the highest rank down.
    other_files: &[
        (SettingsScope::Managed, "/etc/codex/requirements.toml"),
        (SettingsScope::Managed, "/etc/codex/managed_config.toml"),
        (SettingsScope::Project, ".codex/config.toml"),
        (SettingsScope::User, "config.toml"),
        (SettingsScope::Managed, "/etc/codex/config.toml"),
        (SettingsScope::User, "plugins/cache/*/*/*/hooks/hooks.json"),
    ],
    settings_have_comments: false,
    events: &[
        ("PreToolUse", "PreToolUse"),
        ("PermissionRequest", "PermissionRequest"),
        ("UserPromptSubmit", "UserPromptSubmit"),
        ("PostToolUse", "PostToolUse"),
        ("Stop", "Stop"),
        ("SubagentStop", "SubagentStop"),
        ("SessionStart", "SessionStart"),
        ("SubagentStart", "SubagentStart"),
        ("PreCompact", "PreCompact"),
        ("PostCompact", "PostCompact"),
        ("SessionEnd", "SessionEnd"),
    ],
    other_events: &[],
    fields: &[],
    grouped: true,
    format_version: None,
    command_key: "command",
    exec_key: None,
    shell: USERS_SHELL,
    timeout: TimeoutKey { key: "timeout", unit: Duration::from_secs(1), default: Duration::from_secs(600) },
    fail_closed: Some(FailClosedKey { key: "onFailure", value: || "block".into() }),
    switches: &[],
};

const ABILITIES: Abilities = Abilities {
    asks: false,
    halts_on: &["UserPromptSubmit", "SessionStart", "Stop", "SubagentStop", "PreCompact", "PostCompact"],
    context_on: &["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SubagentStart"],
    blocks_compaction: true,
    would_keep_more: None,
};

const TOOLS: Tools = &[
    ("view_image", "Read", &[("path", "file_path")]),
    ("spawn_agent", "Agent", SUBAGENT),
    // Codex joins a tool's namespace to its name with nothing between them.
    ("collaborationspawn_agent", "Agent", SUBAGENT),
];

const SUBAGENT: Keys = &[("message", "prompt"), ("agent_type", "subagent_type")];

/// Only a block hides an output, and a script in code mode gets a block as an exception.
const TOOL_HAS_RUN: &str = "[hookcell] The tool has run, so do not repeat the call. If a script made it, the script \
    ended there. A hook changed the output to this:";

pub struct Codex;

impl Adapter for Codex {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn recognise(&self, payload: &Event) -> Option<Clue> {
        let has_own_transcript = || payload.field(&["transcript_path"]).is_some_and(|path| path.contains("/rollout-"));
        let is_codex =
            payload.field(&["turn_id"]).is_some() || payload.name().starts_with("Session") && has_own_transcript();
        is_codex.then_some(Clue::OwnKey)
    }

    fn read(&self, sent: Event, event_name: &str) -> Result<Translation> {
        Draft::translate(&PROFILE, &sent, event_name, translate)
    }

    fn reply(&self, question: &Question, answer: &Answer) -> Reply {
        reply(question.event_name, ABILITIES.fit(question, answer.clone()))
    }

    /// Codex sets no variable for this, but starts its hooks where the session began.
    fn start_folder(&self) -> Option<PathBuf> {
        env::current_dir().ok()
    }

    fn timeout(&self, kind: EventKind) -> Duration {
        // Codex allows no more on this event, and warns at each start of an entry that asks for it.
        if kind.name == "SessionEnd" { Duration::from_secs(3) } else { kind.timeout() }
    }

    /// A user's entry is not sure to run, since Codex skips it until it is reviewed.
    fn outranking_scopes(&self, scope: Option<SettingsScope>) -> &'static [SettingsScope] {
        if scope == Some(SettingsScope::User) { &[SettingsScope::Managed] } else { &[] }
    }

    fn next_step(&self, scope: SettingsScope) -> Option<&'static str> {
        // Codex trusts what an administrator has set.
        (scope != SettingsScope::Managed).then_some(
            "Codex skips a hook until you have reviewed it: start Codex, enter /hooks and trust hookcell's entries.",
        )
    }

    /// A review is tied to a hash of Codex's own making, so this does not find an entry that has changed since.
    fn skip(&self, entry: &HookEntry, file: &LoadedFile, loaded: &[LoadedFile], home: &Path) -> Option<Skip> {
        if loaded.iter().find_map(hooks_feature) == Some(false) {
            return Some(Skip {
                cause: "its hooks feature is off",
                fix: "Take `hooks = false` or `codex_hooks = false` out of [features] in Codex's config.toml",
            });
        }
        let is_only_managed =
            |it: &LoadedFile| it.path.ends_with("requirements.toml") && it.json["allow_managed_hooks_only"] == true;
        if file.scope != SettingsScope::Managed && loaded.iter().any(is_only_managed) {
            return Some(Skip {
                cause: "its requirements.toml sets `allow_managed_hooks_only`",
                fix: "sudo hookcell install --agent codex --scope managed",
            });
        }
        let config = read_config(home)?;
        let state = state_of(entry, &file.path, &config)?;
        if file.scope == SettingsScope::Managed || state["trusted_hash"].is_string() && state["enabled"] != false {
            return None;
        }
        Some(Skip {
            cause: "it is not reviewed, or is switched off",
            fix: "Start Codex, enter /hooks and trust hookcell's entries",
        })
    }

    fn review_of(&self, entry: &HookEntry, file: &Path, home: &Path) -> Option<String> {
        state_of(entry, file, &read_config(home)?)?["trusted_hash"].as_str().map(String::from)
    }

    fn review_reminder(&self) -> Option<&'static str> {
        Some("Codex skips a changed hook until you have reviewed it: start Codex and enter /hooks")
    }
}

/// Whether this file switches hooks on or off. `codex_hooks` is the feature's older name.
fn hooks_feature(file: &LoadedFile) -> Option<bool> {
    ["hooks", "codex_hooks"].iter().find_map(|name| file.json["features"][name].as_bool())
}

fn read_config(home: &Path) -> Option<Value> {
    let config = files::read_text(&PROFILE.user_folder(home).join("config.toml")).ok()?.unwrap_or_default();
    toml::from_str(text::without_bom(&config)).ok()
}

/// What Codex's config holds on an entry of `file`.
fn state_of<'a>(entry: &HookEntry, file: &Path, config: &'a Value) -> Option<&'a Value> {
    // From `/hooks/PreToolUse/0/hooks/1` to `pre_tool_use:0:1`.
    let place = entry.pointer.strip_prefix("/hooks/")?.replace("/hooks/", ":").replace('/', ":");
    let mut words = String::new();
    for character in place.chars() {
        if character.is_uppercase() {
            words.push('_');
        }
        words.push(character);
    }
    Some(&config["hooks"]["state"][format!("{}:{}", file.display(), words.trim_start_matches('_').to_lowercase())])
}

fn translate(draft: &mut Draft, _sent: &Event) -> Result<()> {
    draft.rename_tool(TOOLS);
    match draft.tool.as_str() {
        "apply_patch" => patch::add(draft, &draft.input.text("command").unwrap_or_default()),
        "Bash" => patch::add_from_command(draft),
        _ => Ok(()),
    }
}

fn reply(name: &str, answer: Answer) -> Reply {
    reply_in_json(name, &answer).blocking(reason_to_block(name, &answer).as_deref())
}

/// After exit code 2 Codex reads only this. The messages are for the user, so they are left out if the model gets it.
fn reason_to_block(name: &str, answer: &Answer) -> Option<String> {
    let denial = answer.verdict.denial().map(String::from);
    let (reason, more) = match name {
        "PreToolUse" | "PermissionRequest" | "Stop" | "SubagentStop" => (denial?, &answer.context),
        "UserPromptSubmit" => (denial?, &answer.messages),
        // The reason takes the output's place.
        "PostToolUse" => (format!("{TOOL_HAS_RUN}\n{}", output::replacement(answer.output.as_ref()?)), &answer.context),
        _ => return None,
    };
    Some([&[reason], &more[..]].concat().join("\n"))
}

/// A key that Codex does not expect on the event voids the whole answer.
fn reply_in_json(name: &str, answer: &Answer) -> Reply {
    let denial = answer.verdict.denial();
    let mut top = ReplyJson::default().with_lines("systemMessage", &answer.messages).with_halt(answer.halt.as_deref());
    let mut specific = ReplyJson::default().with_lines("additionalContext", &answer.context);
    match name {
        "PreToolUse" => {
            // Here `allow` only carries a new input. It approves nothing, and alone it is an error.
            let decision = if denial.is_some() { Some("deny") } else { answer.input.is_some().then_some("allow") };
            specific = specific
                .with("permissionDecision", decision)
                .with("permissionDecisionReason", denial)
                .with_json("updatedInput", answer.input.as_deref());
        }
        "PermissionRequest" => {
            specific = specific.with("decision", denial.map(|reason| json!({ "behavior": "deny", "message": reason })));
        }
        "PostToolUse" => top = top.with_block(answer.output.as_ref().map(output::replacement).as_deref()),
        "PreCompact" => top = top.with_halt(denial),
        _ => top = top.with_block(denial),
    }
    top.with_specific(name, specific).reply()
}
