//! Path patterns as people write them in a config. One that could never match is an error, and not a quiet pass.

/// The pattern with no empty name or `.`, and with `**` only as a whole name. The error names it.
pub fn path_pattern(written: &str) -> Result<String, String> {
    if let Some(fault) = fault_of(written) {
        return Err(format!("the pattern `{written}` {fault}"));
    }
    let mut names = Vec::new();
    for name in written.split('/').filter(|name| !matches!(*name, "" | ".")) {
        // `data/**.csv` means such files at any depth.
        if name.starts_with("**") && name != "**" {
            names.push("**");
        }
        names.push(name);
    }
    Ok([if written.starts_with('/') { "/" } else { "" }, &names.join("/")].concat())
}

/// The pattern as a line of a [`PathList`](crate::PathList), which matches at any depth. It may start with `!`.
pub fn list_line(written: &str) -> Result<String, String> {
    let (sign, rest) = written.split_at(usize::from(written.starts_with('!')));
    let pattern = path_pattern(rest)?;
    let names = pattern.trim_start_matches("~/").trim_start_matches('/');
    if matches!(names, "" | "~") {
        return Err(format!("the pattern `{written}` has no name to match; `*` matches all"));
    }
    if names.split('/').any(|name| name == "..") {
        return Err(format!("the pattern `{written}` has `..`, but is matched anywhere in a path; leave that out"));
    }
    // An exemption covers only the name that it matches, unless it is written as a folder.
    let below = if !sign.is_empty() && rest.ends_with('/') { "/**" } else { "" };
    Ok([sign, names, below].concat())
}

fn fault_of(written: &str) -> Option<&'static str> {
    let has_choice =
        written.split('{').skip(1).any(|rest| rest.split_once('}').is_some_and(|(list, _)| list.contains(',')));
    if written.trim().is_empty() {
        Some("is an empty entry; remove it")
    } else if has_choice || written.contains('|') {
        Some("has alternatives, which paths do not take; give each an entry of its own")
    } else if written.contains('\\') {
        Some("has a backslash, which escapes nothing here; join names with `/`, and write a literal star as `[*]`")
    } else if written.starts_with('$') {
        Some("starts with a variable, which is not expanded; write `~` for the home folder, or `[$]` for the sign")
    } else if written.starts_with('~') && written != "~" && !written.starts_with("~/") && written.contains('/') {
        Some("starts at another user's home folder; write its full path")
    } else if written.starts_with('!') {
        Some("starts with `!`, which exempts nothing here")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_tidied_or_refused_by_name() {
        for (written, line) in [
            ("./data//raw/", "data/raw"),
            ("~/vault", "vault"),
            ("data/**.csv", "data/**/**.csv"),
            ("!./.env.test", "!.env.test"),
            ("!fixtures/", "!fixtures/**"),
            ("{{name}}/$id", "{{name}}/$id"),
        ] {
            assert_eq!(list_line(written).as_deref(), Ok(line));
        }
        for written in ["*.{pem,key}", "a|b", r"app/\[id\]", "$HOME/a", "~bob/a", "../a", "/", "~/", "."] {
            assert!(list_line(written).unwrap_err().contains(&format!("`{written}`")), "{written}");
        }
    }
}
