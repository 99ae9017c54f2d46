//! Compares grants and limits with the highest that are allowed, by what they mean and not by how they are written.

use super::containment::{absolute, is_granted_by};
use crate::model::text::quoted;
use crate::model::{Grants, HttpGrant, Limits, StateGrant, Template, Word, urls};
use crate::store::BaseFolders;

/// A limit that is set above the highest.
pub struct ExcessLimit {
    pub name: &'static str,
    pub set: String,
    pub highest: String,
}

/// The first of `wanted` that `most` does not cover, as a line of config.
pub fn excess_grant(wanted: &Grants, most: &Grants, bases: &BaseFolders) -> Option<String> {
    let Grants {
        read,
        write,
        state,
        transcript,
        env,
        exec,
        http,
        socket,
        notify,
        network,
        detach,
        env_file,
        unconfined,
        powers,
    } = wanted;
    let listed = |key: &str, item: &str| format!("{key} = [{}]", quoted(item));
    let flag = |key: &str, is_excess: bool| is_excess.then(|| format!("{key} = true"));
    let is_within = |folders: &[String], path: &str| folders.iter().any(|folder| is_granted_by(folder, path, bases));
    let is_socket = |path: &str| most.socket.values().any(|most| absolute(most, bases) == absolute(path, bases));

    let read = read.iter().find(|path| !is_within(&most.read, path) && !is_within(&most.write, path));
    let write = write.iter().find(|path| !is_within(&most.write, path));
    let exec = exec.iter().find(|(_, wanted)| !most.exec.values().any(|most| covers_template(most, wanted)));
    let http = http.iter().find(|wanted| !most.http.iter().any(|prefix| covers_http(prefix, &most.env, wanted)));
    let excesses = [
        read.map(|path| listed("read", path)),
        write.map(|path| listed("write", path)),
        flag("state", *state != StateGrant::None && most.state == StateGrant::None),
        flag("transcript", *transcript && !most.transcript),
        env.iter().find(|name| !most.env.contains(name)).map(|name| listed("env", name)),
        exec.map(|(name, template)| format!("exec.{name} = {}", toml::Value::from(template.written().to_vec()))),
        http.map(|grant| listed("http", &grant.url)),
        socket
            .iter()
            .find(|(_, path)| !is_socket(path))
            .map(|(name, path)| format!("socket.{name} = {}", quoted(path))),
        flag("notify", *notify && !most.notify),
        flag("network", *network && !most.network),
        flag("detach", *detach && !most.detach),
        flag("env-file", *env_file && !most.env_file),
        flag("unconfined", *unconfined && !most.unconfined),
        powers.iter().find(|power| !most.powers.contains(power)).map(|power| listed("powers", &power.to_string())),
    ];
    excesses.into_iter().flatten().next()
}

/// The first limit that is set above the highest.
pub fn excess_limit(set: &Limits, highest: &Limits) -> Option<ExcessLimit> {
    fn excess<T: Ord + ToString>(name: &'static str, set: Option<T>, highest: Option<T>) -> Option<ExcessLimit> {
        let (set, highest) = (set?, highest?);
        (set > highest).then(|| ExcessLimit { name, set: set.to_string(), highest: highest.to_string() })
    }
    let Limits { fuel, time, memory, output, disk, stops } = *set;
    let excesses = [
        excess("fuel", fuel, highest.fuel),
        excess("time", time, highest.time),
        excess("memory", memory, highest.memory),
        excess("output", output, highest.output),
        excess("disk", disk, highest.disk),
        excess("stops", stops, highest.stops),
    ];
    excesses.into_iter().flatten().next()
}

/// A `${NAME}` sends a variable away, so it must be one that may be read, or be in the ceiling's own entry.
fn covers_http(most: &HttpGrant, readable: &[String], wanted: &HttpGrant) -> bool {
    let is_readable = |after: &str| after.split_once('}').is_some_and(|(name, _)| readable.iter().any(|it| it == name));
    let allows_header = |(name, value): (&String, &String)| {
        most.headers.iter().any(|(allowed, as_written)| allowed.eq_ignore_ascii_case(name) && as_written == value)
            // `Host` would pick another site on the same server.
            || !name.eq_ignore_ascii_case("host") && value.split("${").skip(1).all(is_readable)
    };
    let is_fixed = !most.url.contains("${") && !wanted.url.contains("${");
    (most.url == wanted.url || is_fixed && urls::covers_text(&most.url, &wanted.url))
        && (most.private || !wanted.private)
        && wanted.headers.iter().all(allows_header)
}

/// Whether `most` can give every command that `wanted` can.
fn covers_template(most: &Template, wanted: &Template) -> bool {
    let Some(words) = most.words_for(wanted.arguments().len()) else { return false };
    most.program() == wanted.program()
        && words.into_iter().zip(wanted.arguments()).all(|(most, wanted)| covers_word(most, wanted))
}

fn covers_word(most: &Word, wanted: &Word) -> bool {
    if most.placeholder.is_none() {
        return most == wanted;
    }
    if wanted.is_list() && !most.is_list() {
        return false;
    }
    // `{path}` and `{paths...}` take only files that the hook may read, so nothing else can stand in for them.
    if most.takes_files() {
        return wanted.takes_files() && most.before == wanted.before && most.after == wanted.after;
    }
    // A NUL, which no argument can hold, stands for whatever fills the wanted placeholder.
    let hole = if wanted.placeholder.is_some() { "\0" } else { "" };
    let filled = [&wanted.before, hole, &wanted.after].concat();
    let Some(value) = filled.strip_prefix(&most.before).and_then(|rest| rest.strip_suffix(&most.after)) else {
        return false;
    };
    // A placeholder cannot become an option, so neither can the text in its place.
    let starts_option = most.before.chars().all(|c| c == '-') && filled.starts_with(['-', '+', '@']);
    value == "\0" || !starts_option
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn grants_are_compared_by_meaning() {
        let most: Grants = toml::from_str(
            r#"
            read = [".", "~/notes"]
            write = ["/reports"]
            env = ["TEAM"]
            exec.lint = ["flake8", "--", "{path}"]
            exec.log = ["git", "log", "{ref}", "@{{u}}"]
            exec.all = ["ruff", "--", "{paths...}"]
            exec.show = ["git", "show", "{refs...}", "--"]
            http = ["https://example.com/team", { url = "${WEBHOOK}", headers.Key = "${KEY}" }]
            socket.ui = "~/ui.sock"
            "#,
        )
        .unwrap();
        let bases = BaseFolders { root: Path::new("/home/dev/project"), home: Path::new("/home/dev") };
        let excess = |line: &str| excess_grant(&toml::from_str(line).unwrap(), &most, &bases);
        for line in [
            "read = ['./src/', '/home/dev/project', '../notes/today', '/reports/x']",
            "exec.other-name = ['flake8', '--', '{path}']",
            "exec.log = ['git', 'log', 'main', '@{{u}}']",
            "exec.log = ['git', 'log', 'origin/{branch}', '@{{u}}']",
            "exec.a = ['ruff', '--', '{paths...}']",
            "exec.a = ['ruff', '--', '{path}']",
            "exec.a = ['git', 'show', 'main', 'tags/{tags...}', '{one}', '--']",
            "http = ['https://EXAMPLE.com:443/team/a/', '${WEBHOOK}']",
            "http = [{ url = 'https://example.com/team', headers.Team = '${TEAM}' }]",
            "http = [{ url = '${WEBHOOK}', headers.key = '${KEY}' }]",
            "socket.mine = '/home/dev/ui.sock'",
        ] {
            assert_eq!(excess(line), None, "{line}");
        }
        for line in [
            "read = ['..']",
            "read = ['src/../../project2']",
            "read = ['.env']",
            "read = ['.git/config']",
            "write = ['.']",
            "exec.lint = ['flake8', '--', '{anything}']",
            "exec.lint = ['flake8', '--', '/etc/passwd']",
            "exec.log = ['git', 'log', '--output=x', '@{{u}}']",
            "exec.log = ['git', 'log', 'main', '@{u}']",
            "exec.a = ['flake8', '--', '{paths...}']",
            "exec.a = ['ruff', '--']",
            "exec.a = ['ruff', '--', '{names...}']",
            "exec.a = ['ruff', '--', '{paths}']",
            "exec.a = ['ruff', '--', '{paths...}', '/etc/passwd']",
            "exec.a = ['git', 'log', '{refs...}', '@{{u}}']",
            "exec.a = ['git', 'show', 'main', '--output=x', '--']",
            "exec.a = ['git', 'show', '--{flags...}', '--']",
            "http = ['https://example.com/']",
            "http = ['https://example.com/teams']",
            "http = ['https://example.com/team/${KEY}']",
            "http = [{ url = 'https://example.com/team', headers.Key = '${KEY}' }]",
            "http = [{ url = 'https://example.com/team', headers.Host = 'example.org' }]",
            "http = [{ url = 'https://example.com/team', private = true }]",
            "socket.ui = '~/other.sock'",
            "env = ['HOME']",
            "state = 'shared'",
            "transcript = true",
            "notify = true",
            "powers = ['approve']",
        ] {
            assert!(excess(line).is_some(), "{line}");
        }
    }
}
