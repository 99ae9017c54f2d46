//! Refuses prompts that are too long or hold a credential, and warns on listed words.

use hookcell_sdk::sensitive::find_credential;
use hookcell_sdk::{Event, Result, Verdict};
use serde::Deserialize;

hookcell_sdk::hook!(check);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    max_characters: usize,
    allow_credentials: bool,
    /// Whole words or phrases, in any case.
    warn_words: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self { max_characters: 100_000, allow_credentials: false, warn_words: Vec::new() }
    }
}

fn check(event: &Event) -> Result<Verdict> {
    let Config { max_characters, allow_credentials, warn_words } = event.config()?;
    let prompt = event.prompt().unwrap_or_default();
    let length = prompt.chars().count();
    if length > max_characters {
        return Ok(Verdict::deny(format!(
            "The prompt was not sent: it has {length} characters, and `max-characters` is {max_characters}."
        )));
    }
    if !allow_credentials && let Some(credential) = find_credential(&prompt) {
        let (kind, line) = (credential.kind, prompt[..credential.range.start].matches('\n').count() + 1);
        return Ok(Verdict::deny(format!(
            "The prompt was not sent: line {line} holds {kind}. Name a variable or a file that has it instead."
        )));
    }
    let lowered = if warn_words.is_empty() { String::new() } else { prompt.to_lowercase() };
    let found: Vec<_> = warn_words.into_iter().filter(|word| has_word(&lowered, &word.to_lowercase())).collect();
    Ok(match found[..] {
        [] => Verdict::pass(),
        _ => Verdict::pass().tell_user(format!("The prompt mentions: {}.", found.join(", "))),
    })
}

/// Only ASCII letters and digits join words: some scripts put no space between theirs.
fn has_word(text: &str, word: &str) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(word).any(|(at, _)| {
        let runs_on = word.starts_with(joins) && text[..at].ends_with(joins)
            || word.ends_with(joins) && text[at + word.len()..].starts_with(joins);
        !runs_on && !word.is_empty()
    })
}
