//! An event reads as `serde_json` reads it, picks every hook that it should, and can be denied.

use std::path::Path;

use hookcell::agent::{Agent, Caller};
use hookcell::model::{Answer, Condition, Event, Matcher, Output};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

pub fn seeds(repository: &Path) -> Vec<Vec<u8>> {
    let odd = r#"{"tool_input":{"command":"a\ud800 \\ud800 \ud83d\ude00"},"\u0074ool_input":{"command":"kill 1000"}}"#;
    let written = include_str!("../other-agents.jsonl").lines().chain([odd]).map(Vec::from);
    written.chain(super::files_in(&repository.join("tests/events"), ".json")).collect()
}

pub fn check(input: &[u8]) {
    for agent in Agent::ALL.map(Some).into_iter().chain([None]) {
        check_denial(agent, input);
    }
    let strict = serde_json::from_slice::<Map<String, Value>>(input);
    let Ok(event) = Event::parse(input.into()) else { return assert!(strict.is_err(), "a JSON object is refused") };
    assert!(strict.is_err() || event.json().as_bytes() == input, "valid text is changed");
    assert!(serde_json::from_str::<&RawValue>(event.json()).is_ok(), "plugins get what is not JSON");
    // `Value` has limits on depth and numbers that an event has not.
    if let Ok(whole) = serde_json::from_str::<Value>(event.json()) {
        check_fields(&event, &mut Vec::new(), &whole);
        check_rewrite(&event, whole);
    }
    check_matcher(&event);
    check_condition(&event);
}

fn check_fields<'a>(event: &Event, path: &mut Vec<&'a str>, expected: &'a Value) {
    let found = event.field(path).map(|json| serde_json::from_str::<Value>(&json).unwrap());
    assert_eq!(found.as_ref(), Some(expected), "at {path:?}");
    assert_eq!(event.text(path).as_deref(), expected.as_str(), "at {path:?}");
    assert_eq!(event.field(&[&path[..], &["?"]].concat()).is_some(), expected.get("?").is_some(), "at {path:?}");
    for (key, member) in expected.as_object().filter(|_| path.len() < 3).into_iter().flatten() {
        path.push(key);
        check_fields(event, path, member);
        path.pop();
    }
}

fn check_rewrite(event: &Event, mut expected: Value) {
    expected["tool_input"] = json!({ "command": "new" });
    let rewritten = event.with_field("tool_input", &expected["tool_input"].to_string()).unwrap();
    assert_eq!(serde_json::from_str::<Value>(rewritten.json()).unwrap(), expected);
    assert_eq!(rewritten.command().as_deref(), Some("new"));
}

fn check_matcher(event: &Event) {
    let Some(subject) = event.kind().subject.and_then(|field| event.text(&[field])) else { return };
    let matches = |matcher: String| Matcher::try_from(matcher).unwrap().matches(event);
    assert!(matches("*".into()) && matches(".*".into()));
    if !subject.is_empty() && subject.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        assert!(matches(format!("^{subject}$")));
        assert!(Matcher::try_from(format!("Other|{subject}")).ok().is_none_or(|matcher| matcher.matches(event)));
        assert!(!matches(format!("{subject}_")));
    }
}

/// A rule made from the command or path itself, with any part of it as `*`, never misses.
fn check_condition(event: &Event) {
    let (tool, subject) = match (event.tool_name().as_deref(), event.command(), event.file_path()) {
        // A `*` in the middle of a line continuation would make a rule for other words.
        (Some("Bash"), Some(command), _) if !command.contains("\\\n") => ("Bash", command),
        (Some("Write" | "Edit"), None, Some(path)) => ("Edit", path),
        _ => return,
    };
    let cuts = || (0..=4).map(|quarter| subject.floor_char_boundary(subject.len() * quarter / 4));
    for (start, end) in cuts().flat_map(|start| cuts().map(move |end| (start, end))) {
        let pattern = if start <= end { [&subject[..start], "*", &subject[end..]].concat() } else { subject.clone() };
        if let Ok(condition) = Condition::try_from(format!("{tool}({pattern})")) {
            assert!(condition.may_match(event), "{pattern:?} misses {subject:?}");
        }
    }
}

/// Whoever sent it, and whether or not it can be translated.
fn check_denial(agent: Option<Agent>, input: &[u8]) {
    let mut caller = Caller::expected(agent, Some("PreToolUse"));
    if let Ok(events) = caller.read(input.into()) {
        assert!(!events.is_empty(), "{agent:?} leaves nothing to judge");
        assert!(events.iter().all(|event| event.name() == caller.event_name), "{agent:?} changes the event's name");
    }
    let output = (caller.event_name == "PostToolUse").then_some(Output::Withheld);
    let reply = caller.reply(&Answer { output, ..Answer::deny("the-reason".into()) });
    let mut printed = serde_json::Deserializer::from_str(&reply.stdout).into_iter::<&RawValue>();
    assert!(printed.all(|json| json.is_ok()), "{reply:?}");
    assert!(caller.event_name != "PreToolUse" || reply.stdout.contains("the-reason"), "{agent:?}: {reply:?}");
}
