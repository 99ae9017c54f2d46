//! What a plain program prints never loses a deny or gains an approval, and stays text.

use std::path::Path;

use hookcell::agent::{Agent, Caller};
use hookcell::model::{Answer, Verdict, plain, sensitive, text};
use serde_json::Value;

const DECISIONS: [&str; 3] =
    ["/decision", "/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/decision/behavior"];

pub fn seeds(_repository: &Path) -> Vec<Vec<u8>> {
    let seeds = [
        r#"{"decision": "block", "reason": "no \ud800", "systemMessage": null, "continue": false, "stopReason": "x"}"#,
        r#"{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "no"}}"#,
        r#"{"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": "ls"}}}"#,
        r#"{"hookSpecificOutput": {"decision": {"behavior": "deny", "message": "no", "interrupt": true}}}"#,
        r#"{"hookSpecificOutput": {"additionalContext": "a", "updatedToolOutput": [1]}, "decision": "approve"}"#,
        "\u{feff}{\"permissionDecision\": \"ask\", \"additionalContext\": \"é\"}\r\n",
        "\x1b[31mred\x1b[0m \x1b]0;title\x07 \u{9b}2J \u{202e}\n{\"decision\": \"block\"}",
        "password=\"hunter2hunter2\" Authorization: Bearer abc123abc123 https://me:pass@example.com/?token=a1b2c3d4",
    ];
    seeds.map(Vec::from).into()
}

pub fn check(input: &[u8]) {
    assert!(plain::read("PreToolUse", 2, input, "no").is_ok_and(|it| it.verdict.is_deny() && it.input.is_none()));
    if let Ok(failed) = plain::read("PreToolUse", 1, input, "") {
        let objects = matches!(failed.verdict, Verdict::Ask(_) | Verdict::Deny(_));
        assert!(objects || failed.verdict == Verdict::Pass && failed.halt.is_some(), "a failure passes");
    }
    for event_name in ["PreToolUse", "PermissionRequest", "UserPromptSubmit"] {
        check_verdict(event_name, input);
    }
    check_cleaning(&String::from_utf8_lossy(input));
}

fn check_verdict(event_name: &str, input: &[u8]) {
    let Ok(answer) = plain::read(event_name, 0, input, "") else { return };
    if let Ok(printed) = serde_json::from_slice::<Value>(input) {
        let says = |words: [&str; 2]| {
            let mut said = DECISIONS.iter().filter_map(|place| printed.pointer(place)?.as_str());
            said.any(|word| words.contains(&word))
        };
        assert!(answer.verdict.is_deny() || !says(["deny", "block"]), "a deny is lost");
        assert!(!matches!(answer.verdict, Verdict::Approve(_)) || says(["allow", "approve"]), "an approval is made up");
        assert!(answer.halt.is_some() || printed["continue"] != false, "a halt is lost");
    }
    // Our own reply is a native hook's, so it reads back. On these events the chain drops a new output.
    let answer = Answer { output: None, ..answer };
    let reply = Caller::expected(Some(Agent::Claude), Some(event_name)).reply(&answer);
    let echo = plain::read(event_name, reply.exit_code, reply.stdout.as_bytes(), &reply.stderr).unwrap();
    let denial = |verdict: &Verdict| verdict.denial().map(|reason| reason.trim().to_string());
    assert!(!answer.verdict.is_deny() || denial(&echo.verdict) == denial(&answer.verdict), "{reply:?}");
    assert_eq!(echo.halt, answer.halt);
}

fn check_cleaning(printed: &str) {
    let acts = |c: char| c.is_control() && !"\n\t".contains(c) || "\u{202e}\u{2066}".contains(c);
    let cleaned = text::clean(&sensitive::mask(printed), 200);
    assert!(!cleaned.contains(acts) && cleaned.len() < 220, "{cleaned:?}");
    if printed.is_ascii() && !printed.contains(acts) {
        assert_eq!(text::clean(printed, usize::MAX), printed.trim());
    }
}
