//! Credentials that their format gives away.

use std::ops::Range;

use super::{Credential, IN_BASE64, is_placeholder, mentions, run_end};

pub const MIN_TOKEN_BYTES: usize = 20;

/// A kind of token, its prefixes, and the least that follows one.
const TOKENS: &[(&str, &[&str], usize)] = &[
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30),
    ("a GitLab token", &["glpat-", "glrt-", "gldt-"], 20),
    ("an Anthropic key", &["sk-ant-"], 20),
    ("an API key", &["sk-", "gsk_", "xai-", "hf_", "lin_api_", "ntn_"], 30),
    ("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "whsec_"], 20),
    ("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 20),
    ("a Google key", &["AIza", "ya29.", "GOCSPX-"], 28),
    ("a package registry token", &["npm_", "pypi-AgE", "rubygems_", "dckr_pat_"], 27),
    ("a SendGrid key", &["SG."], 60),
    ("a Vault token", &["hvs."], 24),
    ("a DigitalOcean token", &["dop_v1_"], 60),
    ("a Shopify token", &["shpat_", "shpss_"], 32),
    ("an age key", &["AGE-SECRET-KEY-1"], 50),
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
    TOKENS.iter().find_map(|&(kind, prefixes, least)| {
        let mut likely = prefixes.iter().filter(|prefix| prefix.as_bytes()[0] == word[0]);
        let rest = likely.find_map(|prefix| word.strip_prefix(prefix.as_bytes()))?;
        (rest.len() >= least && is_generated(rest) && !is_placeholder(rest)).then_some(kind)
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
    let colon = authority[..at].iter().position(|&byte| byte == b':');
    let Some(colon) = colon else { return token(text, start..start + at).filter(|_| at >= MIN_TOKEN_BYTES) };
    let (user, password) = (&authority[..colon], &authority[colon + 1..at]);
    // As in `postgres:postgres`, which is a default and no secret. A token can also come as the user's name.
    let as_user = (colon >= MIN_TOKEN_BYTES).then(|| prefixed(user)).flatten();
    match as_user {
        Some(kind) => Some(Credential { kind, range: start..start + at }),
        None if password == user || is_placeholder(password) => None,
        None => Some(Credential { kind: "a password in a URL", range: start + colon + 1..start + at }),
    }
}

/// The body of the PEM block whose `-----BEGIN` ends at `start`. Output that was cut short has no end line.
pub fn private_key(text: &[u8], start: usize) -> Option<Credential> {
    /// Room for the headers of an encrypted key, or the file name that `grep` puts before each line.
    const MAX_GAP: usize = 200;
    const MIN_LINE: usize = 32;

    let is_base64 = |byte: u8| IN_BASE64[usize::from(byte)];
    let label_end = run_end(text, start, |byte| byte.is_ascii_uppercase() || byte == b' ');
    let body = (mentions(&text[start..label_end], &["private key"]) && text[label_end..].starts_with(b"-----"))
        .then_some(label_end + "-----".len())?;
    let (mut at, mut end) = (body, body);
    while at < text.len() && at < end + MAX_GAP && !text[at..].starts_with(b"-----") {
        let line_end = run_end(text, at, is_base64);
        end = if line_end - at >= MIN_LINE { line_end } else { end };
        at = line_end.max(at + 1);
    }
    let range = body..if text[at..].starts_with(b"-----END") { at } else { end };
    (end > body).then_some(Credential { kind: "a private key", range })
}
