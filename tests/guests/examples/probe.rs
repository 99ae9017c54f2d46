//! A hook component that does what its config says: first its `acts`, whose results it tells the user, then its answer.

use hookcell_sdk::{CapabilityError, Event, Result, Value, Verdict, modes};
use serde::Deserialize;

hookcell_sdk::hook!(probe);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    acts: Vec<Vec<String>>,
    ask: Option<String>,
    deny: Option<String>,
    approve: Option<String>,
    fail: Option<String>,
    tell: Option<String>,
    context: Option<String>,
    input: Option<Value>,
    output: Option<Value>,
    halt: Option<String>,
}

fn probe(event: &Event) -> Result<Verdict> {
    let config: Config = event.config()?;
    let decisions =
        [config.deny.map(Verdict::deny), config.ask.map(Verdict::ask), config.approve.map(Verdict::approve)];
    let mut verdict = decisions.into_iter().flatten().next().unwrap_or_default();
    verdict.messages.extend(config.acts.iter().map(|words| act(event, words)).chain(config.tell));
    verdict.context.extend(config.context);
    verdict.input = config.input.as_ref().map(Value::to_string);
    verdict.output = config.output.as_ref().map(Value::to_string);
    verdict.halt = config.halt;
    config.fail.map_or(Ok(verdict), |cause| Err(cause.into()))
}

fn act(event: &Event, words: &[String]) -> String {
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    test_guests::report(match words[..] {
        ["field", ref path @ ..] => event.get::<Value>(path).map(|value| value.unwrap_or_default().to_string()),
        ["size"] => event.json().map(|json| json.to_string().len().to_string()),
        ["real-path", path] => event.real_path(path).ok_or_else(|| "not named".into()),
        ["make-file", path, mode] => make(modes::make_file, path, mode),
        ["make-folder", path, mode] => make(modes::make_folder, path, mode),
        ["facts"] => Ok([event.hook_name(), event.project_root(), event.home(), event.agent()].join(" ")),
        ["flood-effects"] => loop {
            hookcell_sdk::bindings::hookcell::plugin::effects::tell_user("");
        },
        _ => test_guests::act(&words),
    })
}

fn make(make: fn(&str, u32) -> std::result::Result<(), CapabilityError>, path: &str, mode: &str) -> Result<String> {
    make(path, u32::from_str_radix(mode, 8)?)?;
    Ok(String::new())
}
