//! Finds the members of a JSON object without building their values, so that depth and size cost one scan.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The members of an object, as places in its text.
#[derive(Clone, Debug, Default)]
pub struct Index(Vec<(String, Member)>);

#[derive(Clone, Debug)]
enum Member {
    Text(Range<usize>),
    /// Indexed in the same scan, so that reading a path never scans the large text beside it again.
    Object(Index),
}

/// Each further key of a path scans its object again, so a longer path finds nothing.
const MAX_DEPTH: usize = 16;

/// The member that is indexed in turn.
const NESTED: &str = "tool_input";

impl Index {
    pub fn new(json: &str) -> serde_json::Result<Self> {
        let scan = |nested| {
            let mut deserializer = serde_json::Deserializer::from_str(json);
            let index = Scan { json, nested }.deserialize(&mut deserializer)?;
            deserializer.end().map(|()| index)
        };
        // A tool's input need not be an object.
        scan(Some(NESTED)).or_else(|_| scan(None))
    }

    /// The JSON at a path of keys in `json`, the text that was indexed. Of two equal keys the last counts.
    pub fn get<'a>(&self, json: &'a str, path: &[impl AsRef<str>]) -> Option<Cow<'a, str>> {
        let Some((key, rest)) = path.split_first() else { return Some(self.render(json, None).into()) };
        match &self.0.iter().rfind(|(name, _)| name == key.as_ref())?.1 {
            Member::Object(index) => index.get(json, rest),
            Member::Text(range) if rest.is_empty() => Some(json[range.clone()].into()),
            Member::Text(_) if rest.len() > MAX_DEPTH => None,
            Member::Text(range) => {
                let inner = &json[range.clone()];
                Self::new(inner).ok()?.get(inner, rest)
            }
        }
    }

    /// The object's text, with one member set to other JSON if given.
    pub fn render(&self, json: &str, replacement: Option<(&str, &str)>) -> String {
        let kept = self.0.iter().filter(|(key, _)| replacement.is_none_or(|(replaced, _)| key != replaced));
        let members = kept.map(|(key, member)| match member {
            Member::Text(range) => (key.as_str(), Cow::from(&json[range.clone()])),
            Member::Object(index) => (key.as_str(), index.render(json, None).into()),
        });
        let mut text = String::from("{");
        for (key, value) in members.chain(replacement.map(|(key, value)| (key, value.into()))) {
            let separator = if text.len() > 1 { "," } else { "" };
            text.extend([separator, &serde_json::Value::from(key).to_string(), ":", &value]);
        }
        text + "}"
    }
}

struct Scan<'a> {
    json: &'a str,
    nested: Option<&'static str>,
}

impl<'a> DeserializeSeed<'a> for Scan<'a> {
    type Value = Index;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Index, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'a> Visitor<'a> for Scan<'a> {
    type Value = Index;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Index, A::Error> {
        let mut members = Vec::new();
        while let Some(key) = map.next_key::<String>()? {
            let member = if self.nested == Some(&key) {
                Member::Object(map.next_value_seed(Scan { json: self.json, nested: None })?)
            } else {
                let value = map.next_value::<&RawValue>()?.get();
                let start = value.as_ptr().addr() - self.json.as_ptr().addr();
                Member::Text(start..start + value.len())
            };
            members.push((key, member));
        }
        Ok(Index(members))
    }
}

/// Replaces each escaped half of a surrogate pair that stands alone. JavaScript writes these and strict parsers
/// refuse them.
pub fn mend_surrogates(json: &mut [u8]) {
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    // Setting up the fast search asks the processor for its features, which a virtual machine answers slowly.
    if !json.contains(&b'\\') {
        return;
    }
    let finder = memchr::memmem::Finder::new(br"\u");
    let mut from = 0;
    while let Some(at) = finder.find(&json[from..]).map(|offset| from + offset) {
        from = at + 2;
        let is_escape = json[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
        match unit_at(json, at).filter(|_| is_escape) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(json, at + 6), Some(0xDC00..=0xDFFF)) => from = at + 12,
            Some(0xD800..=0xDFFF) => json[at..at + 6].copy_from_slice(br"\ufffd"),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(json: &str, path: &[&str]) -> Option<String> {
        Index::new(json).unwrap().get(json, path).map(String::from)
    }

    #[test]
    fn finds_members_at_any_depth() {
        let json = r#"{"a": {"b": {"c": [1]}}, "tool_input": {"x": 1, "\u0078": "last"}}"#;
        assert_eq!(get(json, &["a", "b", "c"]).as_deref(), Some("[1]"));
        assert_eq!(get(json, &["tool_input", "x"]).as_deref(), Some(r#""last""#));
        assert_eq!(get(json, &["a", "missing"]), None);
        assert_eq!(get(r#"{"tool_input": "text"}"#, &["tool_input"]).as_deref(), Some(r#""text""#));
    }

    #[test]
    fn mends_only_lone_surrogates() {
        let mut json = br#""\ud800 \uDC00 \ud83d\ude00 \\ud800 \\\ud800\u0041 \ud8"#.to_vec();
        mend_surrogates(&mut json);
        assert_eq!(json, br#""\ufffd \ufffd \ud83d\ude00 \\ud800 \\\ufffd\u0041 \ud8"#);
    }
}
