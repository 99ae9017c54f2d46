//! The policy. A rule either lists its commands, or is applied by the module that judges files or queries.

pub mod database;
pub mod files;
pub mod git;
mod infrastructure;
pub mod system;

use guard_kit::Rule;

pub const ALL: &[&Rule] = &[
    &files::DELETE_HOME_OR_ROOT,
    &files::DELETE_PROJECT,
    &files::DELETE_REPOSITORY,
    &files::DELETE_OUTSIDE,
    &files::DELETE_UNKNOWN,
    &git::DISCARD,
    &git::DISCARD_WORKTREE,
    &git::CLEAN,
    &git::DROP_STASH,
    &git::DELETE_BRANCH,
    &git::FORCE_PUSH,
    &git::DELETE_REMOTE,
    &git::ERASE_HISTORY,
    &database::DROP,
    &database::ALL_ROWS,
    &database::RESET,
    &infrastructure::DESTROY_STACK,
    &infrastructure::DELETE_CLUSTER_DATA,
    &infrastructure::DELETE_WORKLOAD,
    &infrastructure::DELETE_CLOUD,
    &infrastructure::DELETE_STORAGE,
    &infrastructure::MIRROR_STORAGE,
    &infrastructure::DELETE_VOLUMES,
    &infrastructure::DELETE_HOSTED,
    &system::WRITE_DEVICE,
    &system::WRITE_SYSTEM,
    &system::SYSTEM_PERMISSIONS,
    &system::REPLACE_START_UP,
    &system::EDIT_START_UP,
    &system::SSH_ACCESS,
    &system::RUN_DOWNLOAD,
    &system::FORK_BOMB,
    &system::HALT,
    &files::HOOK_SETTINGS,
    &files::SELF_ALLOW,
    &files::CUSTOM_PATH,
    &guard_kit::CUSTOM_COMMAND,
    &guard_kit::UNREADABLE,
    &guard_kit::UNKNOWN_INPUT,
];
