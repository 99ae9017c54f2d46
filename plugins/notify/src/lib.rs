//! Shows a desktop notification when the agent stops or waits.

use hookcell_sdk::sensitive::mask_start;
use hookcell_sdk::{Event, Result, Verdict, notify};
use serde::Deserialize;

hookcell_sdk::hook!(tell);

const PREVIEW_CHARACTERS: usize = 200;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Shows the first line of what the agent said, which a locked screen may show too.
    preview: bool,
    /// Globs for the `notification_type`s that mean it waits.
    waits: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            preview: true,
            waits: ["permission_prompt", "idle_prompt", "elicitation_dialog"].map(String::from).into(),
        }
    }
}

fn tell(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    let means_waiting = |kind: &str| config.waits.iter().any(|listed| hookcell_glob::matches(listed, kind));
    let text = |field| event.get::<String>(&[field]);
    let (news, field) = match event.name().as_str() {
        "Stop" | "SubagentStop" => ("The agent has finished", "last_assistant_message"),
        "StopFailure" => ("The agent stopped on an error", "error"),
        "Notification" if text("notification_type")?.is_some_and(|kind| !means_waiting(&kind)) => {
            return Ok(Verdict::pass());
        }
        "Notification" | "PermissionRequest" | "Elicitation" => ("The agent is waiting", "message"),
        _ => return Ok(Verdict::pass()),
    };
    let said = if config.preview { text(field)?.unwrap_or_default() } else { String::new() };
    let (start, _) =
        mask_start(said.trim().lines().next().unwrap_or_default(), PREVIEW_CHARACTERS * char::MAX_LEN_UTF8);
    let preview: String = start.chars().take(PREVIEW_CHARACTERS).collect();
    let root = event.project_root();
    let sent = notify::send(&format!("{news} in {}", root.rsplit('/').next().unwrap_or_default()), &preview);
    event.excuse_dry_run(sent.map(|()| Verdict::pass()).map_err(Into::into))
}
