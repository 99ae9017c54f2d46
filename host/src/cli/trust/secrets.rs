//! Keeps credentials out of what `trust` shows, without hiding anything that the user is asked to approve.

use regex_lite::{Captures, Regex};

use crate::model::sensitive::{self, MASK};

/// A credential with one of these may be code that poses as one.
const SIGNS_OF_CODE: [&str; 9] = [" ", "\t", "\n", "$(", "`", ";", "|", "&", ">"];
/// Up to where a shell or TOML could take the text for something other than an address.
const ADDRESS: &str = r#"://([^\s"'`\\$;&|<>()/?#]*@)?([^\s"'`\\$;&|<>()?#]*)(\?(?:[^\s"'`\\$;|<>()]|\$\{\w+\})*)?"#;

/// `text` with the same lines, and a mask for each credential.
pub fn hidden(text: &str) -> String {
    let mut shown = String::new();
    let text = without_logins_and_queries(text);
    let mut rest = text.as_str();
    while let Some(credential) = sensitive::find_credential(rest) {
        let secret = &rest[credential.range.clone()];
        shown += &rest[..credential.range.start];
        if SIGNS_OF_CODE.iter().any(|sign| secret.contains(sign)) {
            shown += &without_random_words(secret);
        } else {
            shown += MASK;
        }
        rest = &rest[credential.range.end..];
    }
    shown + rest
}

/// In an address either may be a credential, whatever it is called.
fn without_logins_and_queries(text: &str) -> String {
    let replace = |found: &Captures| {
        let login = if found.get(1).is_some() { "…@" } else { "" };
        let query = found.get(3).map(|query| without_values(&query.as_str()[1..])).unwrap_or_default();
        format!("://{login}{}{query}", &found[2])
    };
    Regex::new(ADDRESS).expect("the pattern is valid").replace_all(text, replace).into()
}

/// What follows a `&` without a `=` stays, since to a shell it is the next command. So does a variable.
fn without_values(query: &str) -> String {
    let hide = |(index, part): (usize, &str)| match part.split_once('=') {
        Some((name, value)) if !value.is_empty() && !value.contains('$') => format!("{name}=…"),
        None if index == 0 && !part.is_empty() && !part.contains(['=', '$']) => "…".into(),
        _ => part.into(),
    };
    format!("?{}", query.split('&').enumerate().map(hide).collect::<Vec<_>>().join("&"))
}

/// Hides the lines of a private key and the like, and leaves the words and signs that a command is made of.
fn without_random_words(text: &str) -> String {
    let replace = |found: &Captures| {
        let is_random = found[0].contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
        if is_random { MASK.into() } else { found[0].to_string() }
    };
    Regex::new("[A-Za-z0-9+/]{4,}").expect("the pattern is valid").replace_all(text, replace).into()
}
