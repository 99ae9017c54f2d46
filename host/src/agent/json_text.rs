//! Edits JSON in place. Only the bytes of the member itself change, so removing one undoes appending it.
//!
//! jsonc-parser only finds the members. Its own editable tree is not used, because it reflows a minified file.

use std::fmt;

use anyhow::{Result, anyhow};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};

/// The text of a JSON object, whose parts are named by JSON pointers.
pub struct JsonText {
    text: String,
    value: Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Comments {
    Allowed,
    Refused,
}

/// Where an object or a list is in the text, and each of its members, with its key or index.
struct Container {
    range: Range,
    members: Vec<(String, Range)>,
}

impl JsonText {
    pub fn parse(text: String, comments: Comments) -> serde_json::Result<Self> {
        let strict = if comments == Comments::Allowed { &without_comments(&text) } else { &text };
        Ok(Self { value: serde_json::from_str::<Map<_, _>>(strict)?.into(), text })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Adds a last member to an object, under `key`, or to a list. It is laid out as its neighbours are.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) -> Result<()> {
        let Container { range, members } = self.container(pointer)?;
        let text = &self.text;
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let step = text.lines().map(indent).find(|step| !step.is_empty()).unwrap_or("  ");
        let outer = self.indent_at(range.start);
        let close = range.end - 1;
        let key = key.map(|key| format!("{}:", Value::from(key)));
        let inline = format!("{}{value}", key.as_deref().unwrap_or_default());
        let on_new_line = |indent: &str| -> Result<String> {
            let mut lines = format!("\n{}", key.as_ref().map_or(String::new(), |key| format!("{key} "))).into_bytes();
            value.serialize(&mut Serializer::with_formatter(
                &mut lines,
                PrettyFormatter::with_indent(step.as_bytes()),
            ))?;
            Ok(String::from_utf8(lines)?.replace('\n', &format!("{newline}{indent}")))
        };
        let edited = match members.last() {
            Some((_, last)) => {
                // After any comments, which stay with the member that they follow.
                let end = text[..close].trim_end().len();
                let member =
                    if text[end..close].contains('\n') { on_new_line(self.indent_at(last.start))? } else { inline };
                [&text[..last.end], ",", &text[last.end..end], &member, &text[end..]].concat()
            }
            None => {
                let is_minified = !pointer.is_empty() && !text.trim().contains('\n');
                let member =
                    if is_minified { inline } else { on_new_line(&format!("{outer}{step}"))? + newline + outer };
                [&text[..=range.start], &member, &text[range.start + 1..]].concat()
            }
        };
        self.change_to(edited)
    }

    /// Removes a member with its comma and the space before it, and no comment.
    pub fn remove(&mut self, pointer: &str) -> Result<()> {
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        let Container { range, members } = self.container(parent)?;
        let text = &self.text;
        let Some(index) = members.iter().rposition(|(name, _)| *name == unescaped(key)) else { return Ok(()) };
        let Range { start, mut end } = members[index].1;
        let code = without_comments(text);
        let mut from = text[..start].trim_end().len();
        let ends_line = code[end..].trim_start_matches([' ', '\t', ',', '\r']).starts_with('\n');
        if code[..start].trim_end().len() < from && !ends_line {
            // Without the line break, a comment before it would swallow what comes after.
            from = start;
        } else if members.len() == 1 && from == range.start + 1 {
            // The only member goes with the line break after it, which `append` put before the closing bracket.
            let after = text[end..].trim_start_matches('\r').strip_prefix('\n');
            let rest = after.and_then(|line| line.strip_prefix(self.indent_at(range.start)));
            end = rest.map_or(end, |rest| text.len() - rest.len());
        }
        // The comma after the member goes, or for the last member the one before it.
        let comma_after = |(_, member): &(String, Range)| Some(member.end + code[member.end..].find(',')?);
        let comma = members.len().checked_sub(2).and_then(|last| comma_after(&members[index.min(last)]));
        let mut edited = text.clone();
        edited.replace_range(from..end, "");
        if let Some(comma) = comma {
            edited.remove(if comma < from { comma } else { comma - (end - from) });
        }
        self.change_to(edited)
    }

    /// A member's value as it is written.
    pub fn written(&self, pointer: &str) -> Option<&str> {
        self.node(pointer).ok().map(|node| &self.text[node.start()..node.end()])
    }

    /// Gives a member that exists another value.
    pub fn replace(&mut self, pointer: &str, json: &str) -> Result<()> {
        let range = self.node(pointer)?.range();
        self.change_to([&self.text[..range.start], json, &self.text[range.end..]].concat())
    }

    fn indent_at(&self, at: usize) -> &str {
        indent(self.text[..at].rsplit('\n').next().unwrap_or_default())
    }

    fn change_to(&mut self, text: String) -> Result<()> {
        *self = Self::parse(text, Comments::Allowed)?;
        Ok(())
    }

    /// Of two equal keys the last counts, as it does for the agents.
    fn node(&self, pointer: &str) -> Result<Node<'_>> {
        let mut node = jsonc_parser::parse_to_ast(&self.text, &Default::default(), &Default::default())?.value;
        for key in pointer.split('/').skip(1).map(unescaped) {
            node = node.and_then(|node| members(node).into_iter().rfind(|(name, ..)| *name == key)).map(|it| it.2);
        }
        node.ok_or_else(|| anyhow!("there is no `{pointer}`"))
    }

    fn container(&self, pointer: &str) -> Result<Container> {
        let node = self.node(pointer)?;
        let range = node.range();
        Ok(Container { range, members: members(node).into_iter().map(|(key, range, _)| (key, range)).collect() })
    }
}

impl fmt::Display for JsonText {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(formatter)
    }
}

fn members(node: Node<'_>) -> Vec<(String, Range, Node<'_>)> {
    match node {
        Node::Object(object) => {
            object.properties.into_iter().map(|it| (it.name.as_str().into(), it.range(), it.value)).collect()
        }
        Node::Array(list) => (0..).zip(list.elements).map(|(index, it)| (format!("{index}"), it.range(), it)).collect(),
        _ => Vec::new(),
    }
}

fn unescaped(key: &str) -> String {
    key.replace("~1", "/").replace("~0", "~")
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// `json` with each comment blanked, so that every position stays true.
fn without_comments(json: &str) -> String {
    let mut bytes = json.as_bytes().to_vec();
    let mut scanner = Scanner::new(json, &ScannerOptions::default());
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            let comment = &mut bytes[scanner.token_start()..scanner.token_end()];
            comment.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(text: &str) -> JsonText {
        JsonText::parse(text.into(), Comments::Allowed).unwrap()
    }

    #[test]
    fn a_new_member_is_laid_out_as_its_neighbours_and_leaves_no_trace() {
        for (before, after) in [
            (r#"{"a":1}"#, r#"{"a":1,"b":[2]}"#),
            (r#"{ "a": 1 }"#, r#"{ "a": 1,"b":[2] }"#),
            ("{}", "{\n  \"b\": [\n    2\n  ]\n}"),
            ("{\n}", "{\n  \"b\": [\n    2\n  ]\n\n}"),
            ("{\r\n\t\"a\": 1 // é, \r\n}", "{\r\n\t\"a\": 1, // é,\r\n\t\"b\": [\r\n\t\t2\r\n\t] \r\n}"),
            ("{ // none\n}", "{\n  \"b\": [\n    2\n  ]\n // none\n}"),
        ] {
            let mut text = parse(before);
            text.append("", Some("b"), &json!([2])).unwrap();
            assert_eq!(text.to_string(), after);
            text.remove("/b").unwrap();
            assert_eq!(text.to_string(), before);
        }
    }

    #[test]
    fn removing_any_member_keeps_the_others_and_every_comment() {
        for (before, pointer, after) in [
            (r#"{"a":[1,2,3]}"#, "/a/0", r#"{"a":[2,3]}"#),
            (r#"{"a":[1, 2, 3]}"#, "/a/1", r#"{"a":[1, 3]}"#),
            ("{\n \"a/b\": 1, // x\n \"c\": 2\n}", "/a~1b", "{ // x\n \"c\": 2\n}"),
            ("{\"a\": 1 /* , */, // x\n\"b\": 2}", "/b", "{\"a\": 1 /* , */ // x\n}"),
        ] {
            let mut text = parse(before);
            text.remove(pointer).unwrap();
            assert_eq!(text.to_string(), after);
        }
    }
}
