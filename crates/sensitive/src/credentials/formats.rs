//! Credentials that their format gives away.

use std::ops::Range;

use super::bytes::{IN_BASE64, mentions, run_end};
use super::credential::Credential;
use super::placeholder::is_placeholder;

pub const MIN_TOKEN_BYTES: usize = 20;

struct Format {
    kind: &'static str,
    prefixes: &'static [&'static str],
    /// The fewest bytes that follow the prefix.
    min_rest: usize,
}

const TOKENS: &[Format] = &[
    Format { kind: "a GitHub token", prefixes: &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], min_rest: 30 },
    Format { kind: "a GitLab token", prefixes: &["glpat-", "glrt-", "gldt-"], min_rest: 20 },
    Format { kind: "an Anthropic key", prefixes: &["sk-ant-"], min_rest: 20 },
    Format { kind: "an API key", prefixes: &["sk-", "gsk_", "xai-", "hf_", "lin_api_", "ntn_"], min_rest: 30 },
    Format { kind: "a Stripe key", prefixes: &["sk_live_", "rk_live_", "sk_test_", "whsec_"], min_rest: 20 },
    Format { kind: "a Slack token", prefixes: &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], min_rest: 20 },
    Format { kind: "a Google key", prefixes: &["AIza", "ya29.", "GOCSPX-"], min_rest: 28 },
    Format {
        kind: "a package registry token",
        prefixes: &["npm_", "pypi-AgE", "rubygems_", "dckr_pat_"],
        min_rest: 27,
    },
    Format { kind: "a SendGrid key", prefixes: &["SG."], min_rest: 60 },
    Format { kind: "a Vault token", prefixes: &["hvs."], min_rest: 24 },
    Format { kind: "a DigitalOcean token", prefixes: &["dop_v1_"], min_rest: 60 },
    Format { kind: "a Shopify token", prefixes: &["shpat_", "shpss_"], min_rest: 32 },
    Format { kind: "an age key", prefixes: &["AGE-SECRET-KEY-1"], min_rest: 50 },
];

/// URLs whose path is all that it takes to post.
const WEBHOOKS: [&str; 2] = ["hooks.slack.com/services/", "discord.com/api/webhooks/"];

pub fn token(text: &[u8], word: Range<usize>) -> Option<Credential> {
    // A diff puts a dash before it, and a sentence a full stop after.
    let start = run_end(text, word.start, |byte| byte == b'-');
    let end = start + text[start..word.end].iter().rposition(|&byte| byte != b'.')? + 1;
    let word = &text[start..end];
    let kind = match word {
        [b'e', b'y', b'J', ..] if is_jwt(word) => "a JSON web token",
        [b'A', b'K' | b'S', b'I', b'A', id @ ..] if is_aws_id(id) => "an AWS access key",
        _ => prefixed(word)?,
    };
    Some(Credential { kind, range: start..end })
}

fn is_jwt(word: &[u8]) -> bool {
    word.split(|&byte| byte == b'.').filter(|part| part.len() >= 10).count() >= 3
}

fn is_aws_id(id: &[u8]) -> bool {
    id.len() == 16 && id.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) && !is_placeholder(id)
}

fn prefixed(word: &[u8]) -> Option<&'static str> {
    TOKENS.iter().find_map(|&Format { kind, prefixes, min_rest }| {
        let mut likely = prefixes.iter().filter(|prefix| prefix.as_bytes()[0] == word[0]);
        let rest = likely.find_map(|prefix| word.strip_prefix(prefix.as_bytes()))?;
        (rest.len() >= min_rest && is_generated(rest) && !is_placeholder(rest)).then_some(kind)
    })
}

/// Tells a token from a name with the same start, such as `npm_config_fetch_retry_maxtimeout`.
fn is_generated(rest: &[u8]) -> bool {
    rest.iter().any(u8::is_ascii_uppercase) && rest.iter().any(u8::is_ascii_lowercase)
        || rest.split(|byte| !byte.is_ascii_alphanumeric()).any(|part| part.len() >= 16)
}

/// The password or webhook path of the URL whose `://` ends at `start`.
pub fn in_url(text: &[u8], start: usize) -> Option<Credential> {
    if let Some(webhook) = WEBHOOKS.iter().find(|webhook| text[start..].starts_with(webhook.as_bytes())) {
        let start = start + webhook.len();
        let range = start..run_end(text, start, |byte| byte.is_ascii_alphanumeric() || b"/_-".contains(&byte));
        let is_real = range.len() >= 30 && !is_placeholder(&text[range.clone()]);
        return is_real.then_some(Credential { kind: "a webhook URL", range });
    }
    let authority = &text[start..run_end(text, start, |byte| byte > b' ' && !b"/\"'`\\".contains(&byte))];
    let at = authority.iter().rposition(|&byte| byte == b'@')?;
    let Some(colon) = authority[..at].iter().position(|&byte| byte == b':') else {
        return if at >= MIN_TOKEN_BYTES { token(text, start..start + at) } else { None };
    };
    let (user, password) = (&authority[..colon], &authority[colon + 1..at]);
    // A token can also come as the user's name.
    if user.len() >= MIN_TOKEN_BYTES
        && let Some(kind) = prefixed(user)
    {
        return Some(Credential { kind, range: start..start + at });
    }
    // `postgres:postgres` is a default, and no secret.
    if password == user || is_placeholder(password) {
        return None;
    }
    Some(Credential { kind: "a password in a URL", range: start + colon + 1..start + at })
}

/// The body of the PEM block whose `-----BEGIN` ends at `start`. Output that was cut short has no end line.
pub fn private_key(text: &[u8], start: usize) -> Option<Credential> {
    /// Room for the headers of an encrypted key, or the file name that `grep` puts before each line.
    const MAX_GAP: usize = 200;
    const MIN_LINE: usize = 32;

    let is_base64 = |byte: u8| IN_BASE64[usize::from(byte)];
    let label_end = run_end(text, start, |byte| byte.is_ascii_uppercase() || byte == b' ');
    if !mentions(&text[start..label_end], &["private key"]) || !text[label_end..].starts_with(b"-----") {
        return None;
    }
    let body = label_end + "-----".len();
    let (mut at, mut end) = (body, body);
    while at < text.len() && at < end + MAX_GAP && !text[at..].starts_with(b"-----") {
        let line_end = run_end(text, at, is_base64);
        if line_end - at >= MIN_LINE {
            end = line_end;
        }
        at = line_end.max(at + 1);
    }
    let range = body..if text[at..].starts_with(b"-----END") { at } else { end };
    (end > body).then_some(Credential { kind: "a private key", range })
}
