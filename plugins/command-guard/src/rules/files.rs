use guard_kit::Rule;

pub const DELETE_HOME_OR_ROOT: Rule = Rule::deny(
    "delete-home-or-root",
    "take the whole home folder or file system",
    "Name the exact files that should go.",
);

pub const DELETE_PROJECT: Rule = Rule::deny(
    "delete-project",
    "take the whole project, with its uncommitted work",
    "Name the exact files or build folders that should go.",
);

pub const DELETE_REPOSITORY: Rule = Rule::deny(
    "delete-repository",
    "lose the project's git history, with every commit and stash not yet pushed",
    "Repair the repository with git, or clone it afresh into another folder.",
);

pub const DELETE_OUTSIDE: Rule = Rule::deny(
    "delete-outside",
    "destroy files outside the project that are neither temporary nor a cache",
    "Delete only within the project or a temporary folder, and leave the rest to the user.",
);

/// `\u{FDD0}` is [`shell_analysis::text::UNKNOWN`].
pub const DELETE_UNKNOWN: Rule = Rule::ask(
    "delete-unknown",
    "destroy something that is known only once the command runs",
    "Spell the path out, or set the variable in the same command.",
)
.commands(&["dd .. of=\u{FDD0}*", "mkfs*|wipefs|blkdiscard .. \u{FDD0}*", "kubectl delete \u{FDD0}"]);

pub const HOOK_SETTINGS: Rule =
    Rule::ask("hook-settings", "change which hooks guard the agent", "Only the user should decide that.").commands(&[
        "hookcell install|uninstall|add|remove|update|trust|adopt|\u{FDD0}*",
        "cargo|brew uninstall .. hookcell",
    ]);

/// A prompt would not show what the command allows, so it is denied.
pub const SELF_ALLOW: Rule =
    Rule::deny("self-allow", "lift a block or widen a hook's grants", "Ask the user to run it in their own terminal.")
        .commands(&["hookcell allow"]);

pub const CUSTOM_PATH: Rule =
    Rule::deny("custom-path", "change a path listed under `paths` in the config", "Leave it to the user.");
