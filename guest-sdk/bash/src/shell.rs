//! Sets up bashkit so that it is bound by hookcell's limits and grants, and not by its own.

use std::env;
use std::path::Path;
use std::sync::Arc;

use bashkit::{Bash, BashBuilder, ExecutionLimits, FileSystem, MemoryLimits, SessionLimits};

use crate::commands::{COMMANDS, Kind};
use crate::files::Files;
use crate::programs::{self, Outside};
use crate::tools::Toolbox;
use crate::zone;

/// As good as no limit, with room for bashkit to add to it.
const PLENTY: usize = usize::MAX / 4;

pub fn for_script(bundled: Vec<(&'static Path, &'static str)>) -> BashBuilder {
    // Finding the zone takes time, so it is left to `date`, unless `printf '%(…)T'` needs it too.
    let tells_time = bundled.iter().any(|(_, text)| text.contains(")T"));
    let mut builder = unlimited(Arc::new(Files { bundled }))
        .builtin_filter(|name| COMMANDS.contains_key(name))
        .command_resolver(Arc::new(Outside::default()))
        .cwd(programs::start_folder())
        .env("PATH", programs::FOLDER)
        .env("LANG", "C.UTF-8");
    if let Some(zone) = tells_time.then(|| *zone::LOCAL).flatten() {
        builder = builder.env("TZ", zone);
    }
    for (name, value) in env::vars() {
        builder = builder.env(name, value);
    }
    let toolbox = Arc::new(Toolbox::default());
    for (&name, _) in COMMANDS.iter().filter(|(_, kind)| **kind == Kind::Watched) {
        builder = builder.builtin(name, Box::new(toolbox.tool(name)));
    }
    programs::register(builder)
}

/// On reaching some of its limits bashkit cuts a result short and goes on, which could turn a deny into a pass.
pub fn unlimited(files: Arc<dyn FileSystem>) -> BashBuilder {
    let limits = ExecutionLimits {
        max_work_units: u64::MAX,
        max_aggregate_input_bytes: u64::MAX,
        max_live_intermediate_bytes: u64::MAX,
        parser_timeout: ExecutionLimits::cli().timeout,
        max_input_bytes: PLENTY,
        max_parser_operations: PLENTY,
        max_stdout_bytes: PLENTY,
        max_stderr_bytes: PLENTY,
        max_word_split_fields: PLENTY,
        max_word_split_bytes: PLENTY,
        max_ast_depth: PLENTY,
        max_subst_depth: PLENTY,
        max_subshell_depth: PLENTY,
        max_background_jobs: PLENTY,
        max_history_entries: 0,
        ..ExecutionLimits::cli()
    };
    Bash::builder()
        .fs(files)
        .rootfs(false)
        // The host follows links itself.
        .follow_symlinks(false)
        // bashkit would hand a live pipe to whatever is called `grep` or `tr`, and ours could not read it.
        .concurrent_jobs(false)
        .limits(limits)
        .session_limits(SessionLimits::unlimited())
        .memory_limits(MemoryLimits::unlimited())
}
