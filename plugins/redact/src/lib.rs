//! Masks credentials in a tool's output before the model sees it. If this fails, the host withholds the output.

use std::borrow::Cow;

use hookcell_sdk::sensitive::{MASK, find_credential};
use hookcell_sdk::strings::{map_strings, mask_string};
use hookcell_sdk::{Event, Result, Verdict};
use serde::Deserialize;

hookcell_sdk::hook!(redact);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Says nothing to the user of what it masks.
    quiet: bool,
}

fn redact(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    let tool = || event.tool_name().unwrap_or_default();
    if event.name() == "PostToolUseFailure" {
        let leaked = find_credential(&event.get::<String>(&["error"])?.unwrap_or_default());
        return Ok(leaked.map_or_else(Verdict::pass, |credential| {
            Verdict::pass().tell_user(format!(
                "The model has seen {}: {} failed, and the agent lets no hook mask a failed call's output.",
                credential.kind,
                tool()
            ))
        }));
    }
    let output = event.raw(&["tool_response"]).unwrap_or_default();
    let Cow::Owned(masked) = map_strings(&output, mask_string)? else { return Ok(Verdict::pass()) };
    let mut verdict = Verdict::pass();
    verdict.output = Some(masked);
    if config.quiet {
        return Ok(verdict);
    }
    Ok(verdict.tell_user(format!("The model sees {MASK} for the credentials in the output of {}.", tool())))
}
