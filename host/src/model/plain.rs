//! Reads what a plain program printed, in the protocol of a native hook, as an [`Answer`].

use serde::Deserialize;
use serde_json::value::RawValue;

use super::index::mend_surrogates;
use super::{Answer, EventKind, Output, Role, Verdict, text};

/// The events on which plain text from a native hook goes to the model.
pub const TEXT_IS_CONTEXT: [&str; 3] = ["SessionStart", "UserPromptSubmit", "UserPromptExpansion"];

const VERDICTS: [&str; 7] = [
    r#""decision":"block""#,
    r#""decision":"deny""#,
    r#""decision":"ask""#,
    r#""decision":"defer""#,
    r#""permissionDecision":"#,
    r#""behavior":"deny""#,
    r#""continue":false"#,
];

/// An error is the cause of the program's failure.
pub fn read(event_name: &str, exit_code: u8, stdout: &[u8], stderr: &str) -> Result<Answer, String> {
    match exit_code {
        0 => read_stdout(event_name, stdout),
        2 => {
            // Exit 2 denies whatever was printed, and only a JSON object adds to it.
            let printed = read_stdout("", stdout).unwrap_or_default();
            let reason = match &printed.verdict {
                Verdict::Deny(reason) if !reason.is_empty() => reason.clone(),
                _ => stderr.into(),
            };
            Ok(Answer { verdict: Verdict::Deny(reason), input: None, ..printed })
        }
        // The agent reads the JSON after any exit code. As a failure, an objection to a guarded action could end as a
        // mere warning.
        code => {
            let Answer { verdict, halt, messages, .. } = read_stdout("", stdout).unwrap_or_default();
            let verdict = if let Verdict::Approve(_) = verdict { Verdict::Pass } else { verdict };
            let is_guarded = EventKind::named(event_name).is_some_and(|kind| kind.role == Role::Guarded);
            if !is_guarded || verdict == Verdict::Pass && halt.is_none() {
                return Err(format!("exited with code {code}"));
            }
            Ok(Answer { verdict, halt, messages, ..Answer::default() })
        }
    }
}

fn read_stdout(event_name: &str, stdout: &[u8]) -> Result<Answer, String> {
    let mut stdout = stdout.to_vec();
    mend_surrogates(&mut stdout);
    let stdout = String::from_utf8_lossy(&stdout);
    let printed = text::without_bom(&stdout).trim();
    if printed.starts_with('{') {
        match serde_json::from_str::<JsonAnswer>(printed) {
            Ok(json) => Ok(json.into_answer(event_name)),
            Err(error) => Err(format!("printed JSON that is not a hook's answer: {error}")),
        }
    } else if holds_verdict(printed, event_name) {
        Err("printed other text around its JSON answer; print that text to stderr".into())
    } else if TEXT_IS_CONTEXT.contains(&event_name) && !printed.is_empty() {
        Ok(Answer { context: vec![printed.into()], ..Answer::default() })
    } else {
        Ok(Answer::default())
    }
}

/// The agent would ignore a verdict amid other text, which turns a guard into a quiet pass.
fn holds_verdict(printed: &str, event_name: &str) -> bool {
    let compact = printed.replace(char::is_whitespace, "");
    // Where nothing can be blocked, text that only quotes a verdict is context like any other.
    let is_report = EventKind::named(event_name).is_some_and(|kind| kind.role == Role::Report);
    (!is_report || compact.ends_with('}')) && VERDICTS.iter().any(|verdict| compact.contains(verdict))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonAnswer<'a> {
    decision: Option<Decision>,
    reason: Option<String>,
    r#continue: Option<bool>,
    stop_reason: Option<String>,
    system_message: Option<String>,
    #[serde(borrow)]
    hook_specific_output: Option<Specific<'a>>,
    // These belong in `hookSpecificOutput`, and are often put here.
    permission_decision: Option<Decision>,
    permission_decision_reason: Option<String>,
    additional_context: Option<String>,
    #[serde(borrow)]
    updated_input: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Specific<'a> {
    permission_decision: Option<Decision>,
    permission_decision_reason: Option<String>,
    decision: Option<PermissionDecision>,
    additional_context: Option<String>,
    #[serde(borrow)]
    updated_input: Option<&'a RawValue>,
    #[serde(borrow)]
    updated_tool_output: Option<&'a RawValue>,
    #[serde(borrow, rename = "updatedMCPToolOutput")]
    updated_mcp_tool_output: Option<&'a RawValue>,
}

/// The answer to a PermissionRequest.
#[derive(Deserialize)]
struct PermissionDecision {
    behavior: Decision,
    message: Option<String>,
    interrupt: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Allow,
    Approve,
    #[serde(alias = "defer")]
    Ask,
    #[serde(alias = "block")]
    Deny,
}

impl JsonAnswer<'_> {
    fn into_answer(self, event_name: &str) -> Answer {
        let specific = self.hook_specific_output.unwrap_or_default();
        let permission = specific.decision.as_ref();
        // The agent ignores a misplaced decision, and `"decision": "allow"`. Heeding an objection there is safe, and
        // heeding an approval is not.
        let objects = |decision: &Decision| matches!(decision, Decision::Ask | Decision::Deny);
        let is_older_approval = self.decision == Some(Decision::Approve) && event_name == "PreToolUse";
        let mut verdicts = vec![
            verdict(specific.permission_decision, specific.permission_decision_reason),
            verdict(permission.map(|it| it.behavior), permission.and_then(|it| it.message.clone())),
            verdict(self.decision.filter(|it| objects(it) || is_older_approval), self.reason),
            verdict(self.permission_decision.filter(objects), self.permission_decision_reason),
        ];
        // A script that serves several agents says the same in several forms.
        verdicts.retain(|verdict| *verdict != Verdict::Pass);
        verdicts.dedup();
        let output = specific.updated_tool_output.or(specific.updated_mcp_tool_output);
        let halts = self.r#continue == Some(false) || permission.is_some_and(|it| it.interrupt == Some(true));
        Answer {
            verdict: verdicts.into_iter().fold(Verdict::Pass, Verdict::merge),
            messages: self.system_message.into_iter().collect(),
            context: specific.additional_context.or(self.additional_context).into_iter().collect(),
            input: specific.updated_input.or(self.updated_input).map(|json| json.get().into()),
            output: output.map(|json| Output::Replaced(json.get().into())),
            halt: halts.then(|| self.stop_reason.unwrap_or_default()),
        }
    }
}

fn verdict(decision: Option<Decision>, reason: Option<String>) -> Verdict {
    let reason = reason.unwrap_or_default();
    match decision {
        None => Verdict::Pass,
        Some(Decision::Allow | Decision::Approve) => Verdict::Approve(reason),
        Some(Decision::Ask) => Verdict::Ask(reason),
        Some(Decision::Deny) => Verdict::Deny(reason),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(exit_code: u8, stdout: &str) -> Result<Verdict, String> {
        read("PreToolUse", exit_code, stdout.as_bytes(), "from stderr").map(|answer| answer.verdict)
    }

    #[test]
    fn every_form_of_deny_is_read() {
        for stdout in [
            r#"{"decision": "block", "reason": "no", "systemMessage": null}"#,
            r#"{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "no"}}"#,
            r#"{"hookSpecificOutput": {"decision": {"behavior": "deny", "message": "no"}}}"#,
            r#"{"decision": "block", "reason": "no", "hookSpecificOutput": {"permissionDecision": "allow"}}"#,
            "\u{feff}{\"permissionDecision\": \"deny\", \"permissionDecisionReason\": \"no\"}\r\n",
        ] {
            assert_eq!(verdict(0, stdout), Ok(Verdict::Deny("no".into())), "{stdout}");
        }
    }

    #[test]
    fn exit_2_denies_whatever_was_printed() {
        for stdout in ["", "text", "{broken", r#"{"decision": "approve"}"#] {
            assert_eq!(verdict(2, stdout), Ok(Verdict::Deny("from stderr".into())), "{stdout}");
        }
    }

    #[test]
    fn only_an_objection_outlasts_another_exit_code() {
        assert_eq!(verdict(1, r#"{"decision": "block", "reason": "no"}"#), Ok(Verdict::Deny("no".into())));
        assert!(read("PostToolUse", 1, br#"{"decision": "block"}"#, "").is_err());
        let approves = r#"{"hookSpecificOutput": {"permissionDecision": "allow"}}"#;
        assert_eq!(verdict(1, approves), Err("exited with code 1".into()));
        let halts = r#"{"continue": false, "hookSpecificOutput": {"permissionDecision": "allow"}}"#;
        assert_eq!(verdict(1, halts), Ok(Verdict::Pass));
    }

    #[test]
    fn a_decision_approves_only_where_it_does_natively() {
        assert_eq!(verdict(0, r#"{"decision": "approve"}"#), Ok(Verdict::Approve(String::new())));
        assert_eq!(verdict(0, r#"{"decision": "allow"}"#), Ok(Verdict::Pass));
        assert_eq!(read("Stop", 0, br#"{"decision": "approve"}"#, ""), Ok(Answer::default()));
    }

    #[test]
    fn an_output_may_be_given_under_both_its_keys() {
        let both = br#"{"hookSpecificOutput": {"updatedMCPToolOutput": [1], "updatedToolOutput": [1]}}"#;
        assert_eq!(read("PostToolUse", 0, both, "").unwrap().output, Some(Output::Replaced("[1]".into())));
    }

    #[test]
    fn a_garbled_answer_is_a_failure_and_not_a_pass() {
        for stdout in [r#"{"decision": "blo"#, r#"{"decision": "Deny"}"#, "{}{}", "debug\n{\"decision\": \"block\"}"] {
            assert!(verdict(0, stdout).is_err(), "{stdout}");
        }
        assert!(verdict(1, "").is_err());
    }

    #[test]
    fn a_verdict_amid_text_is_a_failure_wherever_it_stands() {
        let verdicts = [r#"{"decision":"block"}"#, r#"{"decision": "deny"}"#, r#"{"permissionDecision": "ask"}"#];
        for printed in
            verdicts.iter().flat_map(|it| [format!("checking… {it} done"), format!("ok\n{it}"), format!("[{it}]")])
        {
            for event in ["PreToolUse", "UserPromptSubmit", "Stop"] {
                assert!(read(event, 0, printed.as_bytes(), "").is_err(), "{event}: {printed}");
            }
        }
        let guide = r#"A hook prints {"decision": "block"} to deny."#;
        assert_eq!(read("SessionStart", 0, guide.as_bytes(), "").unwrap().context, [guide]);
    }

    #[test]
    fn plain_text_is_context_only_where_it_is_natively() {
        assert_eq!(read("SessionStart", 0, b"hello\n", "").unwrap().context, ["hello"]);
        assert_eq!(read("PreToolUse", 0, b"hello\n", ""), Ok(Answer::default()));
    }
}
