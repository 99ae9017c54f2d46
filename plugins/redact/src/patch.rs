//! The result of an edit gives its patch line by line, and a line of a private key shows nothing on its own.

use std::collections::BTreeMap;

use hookcell_sdk::Event;
use hookcell_sdk::sensitive::{MASK, find_credential};
use serde::Deserialize;

#[derive(Deserialize)]
struct Hunk {
    /// Each starts with a space, `+` or `-`.
    lines: Vec<String>,
}

/// Each line of the edited file that has part of a credential, without its indent, and what to show in its place.
#[derive(Default)]
pub struct SecretLines(BTreeMap<String, String>);

impl SecretLines {
    pub fn of(event: &Event) -> Self {
        let mut found = Self::default();
        let Ok(Some(hunks)) = event.get::<Vec<Hunk>>(&["tool_response", "structuredPatch"]) else { return found };
        // A hunk may start in the middle of a key, which only the whole file then shows.
        for key in ["originalFile", "content", "newString"] {
            if let Ok(Some(text)) = event.get::<String>(&["tool_response", key]) {
                found.search(&text);
            }
        }
        for hunk in &hunks {
            for other_side in ['+', '-'] {
                let lines = hunk.lines.iter().filter(|line| !line.starts_with(other_side));
                found.search(&lines.map(|line| line.get(1..).unwrap_or_default()).collect::<Vec<_>>().join("\n"));
            }
        }
        found
    }

    fn search(&mut self, mut text: &str) {
        while let Some(credential) = find_credential(text) {
            let range = credential.range;
            let mut start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
            while start < range.end {
                let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
                let (from, to) = (range.start.max(start), range.end.min(end));
                if !text[from..to].trim().is_empty() {
                    let masked = [&text[start..from], MASK, &text[to..end]].concat();
                    self.0.insert(text[start..end].trim().into(), masked.trim().into());
                }
                start = end + 1;
            }
            // The rest of this line is left to the ordinary masking, which keeps a long line from being copied often.
            text = text.get(start..).unwrap_or_default();
        }
    }

    /// `text`, the value of `key`, with those lines masked. `None` if it has none.
    pub fn mask(&self, key: &str, text: &str) -> Option<String> {
        let sign_length = match key {
            _ if self.0.is_empty() => return None,
            "" => 1,
            "oldString" | "newString" => 0,
            _ => return None,
        };
        let (sign, lines) = text.split_at_checked(sign_length)?;
        let mut masked = String::from(sign);
        for line in lines.split_inclusive('\n') {
            match self.0.get(line.trim()) {
                Some(shown) => masked.push_str(&line.replacen(line.trim(), shown, 1)),
                None => masked.push_str(line),
            }
        }
        (masked != text).then_some(masked)
    }
}
