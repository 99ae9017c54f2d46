//! A policy as a Seatbelt profile, in which the last rule that matches a file's real path decides.

use std::fmt;
use std::path::{Path, PathBuf};

use super::git;
use super::own_data::{AGENTS_OWN, Author, DATA_EXTENSIONS, LOG_EXTENSIONS, OwnData};
use super::policy::Confinement;
use super::rules::{Effect, Rules};
use crate::model::sensitive::FOLDS;
use crate::model::sensitive::PathList;

/// What every program needs in order to start. It keeps to its process group, so that all of it can be ended.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-fork process-exec file-read-metadata file-read-xattr file-map-executable sysctl-read ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(deny syscall-unix (syscall-number SYS_setsid SYS_setpgid))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.notification_center"))
(allow file-read-data (literal "/") (regex #"^/dev/(null|zero|u?random|fd/.*)$"))
(allow file-write* (regex #"^/dev/(null|zero|fd/.*)$"))
"#;

const NETWORK: &str = r#"(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-inbound network-bind (local ip))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.SystemConfiguration.configd" "com.apple.trustd.agent"))
"#;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operation {
    Read,
    Write,
    Connect,
}

/// Applies to a path that one of the regular expressions matches, and none of the exceptions.
struct Rule {
    allows: bool,
    operation: Operation,
    patterns: Vec<String>,
    exceptions: Vec<String>,
}

pub struct Profile {
    rules: Vec<Rule>,
    network: bool,
}

impl Profile {
    pub fn of(policy: &Confinement) -> Self {
        let mut profile = Self { rules: Vec::new(), network: policy.reaches_network() };
        profile.add_reading(policy);
        if policy.is_live {
            profile.add_places(Operation::Connect, &policy.sockets);
            profile.add_places(Operation::Write, &policy.writable);
        } else {
            profile.allow(Operation::Write, policy.temporary_folders.iter().map(|folder| below(folder)));
            profile.deny(Operation::Write, [below(&policy.home), below(&policy.root)]);
        }
        profile.add_protection(policy, policy.own_data.as_ref().filter(|_| policy.is_live));
        profile
    }

    fn add_reading(&mut self, policy: &Confinement) {
        let protection = &policy.protection;
        self.add_places(Operation::Read, &policy.readable);
        self.deny(Operation::Read, ["^/dev/(tty|disk|rdisk)".into()]);
        self.deny_listed(Operation::Read, &protection.withheld, Path::new(""));
        let links = protection.dotfile_links().iter().filter(|link| protection.is_secret(&link.name, &[]));
        let fixed = links.map(|link| &link.target).chain(&protection.own_folders);
        self.deny(Operation::Read, fixed.map(|path| below(path)));
        for path in policy.vouched.iter().filter(|path| protection.is_secret(path, &[])) {
            self.allow(Operation::Read, [below(path)]);
            self.deny_listed(Operation::Read, &protection.withheld, path);
        }
    }

    fn add_protection(&mut self, policy: &Confinement, own: Option<&OwnData>) {
        let protection = &policy.protection;
        let lists = [&protection.withheld[..], &protection.unwritable[..]].concat();
        if let Some(own) = own {
            let data = DATA_EXTENSIONS.iter().filter(|_| own.author == Author::Trusted);
            let extensions = LOG_EXTENSIONS.iter().chain(data).copied().collect::<Vec<_>>().join("|");
            let folder = escaped(&own.agent_folder.to_string_lossy());
            let patterns = vec![format!(r"^{folder}/.*\.({extensions})$"), format!("^{folder}/[^/]*logs$")];
            let exceptions = AGENTS_OWN.split_whitespace().map(|name| below(&own.agent_folder.join(name))).collect();
            self.rules.push(Rule { allows: true, operation: Operation::Write, patterns, exceptions });
        }
        self.deny_listed(Operation::Write, &lists, Path::new(""));
        if let Some(own) = own {
            let (folder, logs) = (escaped(&own.agent_folder.to_string_lossy()), LOG_EXTENSIONS.join("|"));
            let beside_scripts =
                format!(r"^({folder}|{}/\.claude)/hooks/.*\.({logs})$", escaped(&policy.root.to_string_lossy()));
            let env_file = own.env_file.iter().filter(|_| policy.writes_env_file);
            self.allow(
                Operation::Write,
                own.plugin_data.iter().chain(env_file).map(|it| below(it)).chain([beside_scripts]),
            );
            own.plugin_data.iter().for_each(|data| self.deny_listed(Operation::Write, &lists, data));
        }
        // Moving such a folder, or making a link of that name, would change what is protected.
        let hidden = lists.iter().flat_map(PathList::patterns).filter(|pattern| pattern.starts_with('.'));
        let leading = hidden.flat_map(|pattern| pattern.match_indices('/').map(|(at, _)| &pattern[..at]));
        self.deny(Operation::Write, leading.map(|names| format!("/{}$", any_case(names))));
        self.deny_git_code(policy);

        let targets = protection.dotfile_links().iter().filter(|it| protection.is_guarded(it)).map(|it| &it.target);
        let fixed: Vec<_> = protection.own_folders.iter().chain(protection.own_files()).chain(targets).collect();
        let above = fixed.iter().flat_map(|path| path.ancestors().skip(1));
        self.deny(Operation::Write, fixed.iter().map(|path| below(path)).chain(above.map(exactly)));
    }

    fn deny_git_code(&mut self, policy: &Confinement) {
        let runs = git::RUNS.map(any_case).join("|");
        let by_other_name = policy.protection.repository().map(|it| format!("^{}", escaped(&it.to_string_lossy())));
        for top in by_other_name.into_iter().chain([format!("/{}", any_case(".git"))]) {
            self.deny(Operation::Write, [format!("{top}$"), format!("{top}/((modules|worktrees)/.*/)?({runs})(/|$)")]);
        }
        self.deny(Operation::Write, [format!("^{}/{}$", escaped(&policy.root.to_string_lossy()), any_case("HEAD"))]);
    }

    /// The deeper of two rules comes later.
    fn add_places(&mut self, operation: Operation, places: &Rules) {
        let mut places: Vec<(&PathBuf, Effect)> = places.iter().map(|rule| (&rule.path, rule.effect)).collect();
        places.sort_by_key(|(path, _)| path.as_os_str().len());
        for (path, effect) in places {
            self.add(effect == Effect::Open, operation, [below(path)]);
        }
    }

    /// Denies what the lists name below `base`.
    fn deny_listed(&mut self, operation: Operation, lists: &[PathList], base: &Path) {
        let start = format!("^{}/(.*/)?", escaped(&base.to_string_lossy()));
        for list in lists {
            let ending = |names: &[&str], end| names.iter().map(|it| format!("{start}{}{end}", any_case(it))).collect();
            let (patterns, exceptions) = (ending(list.patterns(), "$"), ending(list.exemptions(), "$"));
            self.rules.push(Rule { allows: false, operation, patterns, exceptions });
            // An exempt name opens nothing that lies in a secret folder.
            let (patterns, exceptions) = (ending(list.patterns(), "/"), Vec::new());
            self.rules.push(Rule { allows: false, operation, patterns, exceptions });
        }
    }

    fn allow(&mut self, operation: Operation, patterns: impl IntoIterator<Item = String>) {
        self.add(true, operation, patterns);
    }

    fn deny(&mut self, operation: Operation, patterns: impl IntoIterator<Item = String>) {
        self.add(false, operation, patterns);
    }

    fn add(&mut self, allows: bool, operation: Operation, patterns: impl IntoIterator<Item = String>) {
        self.rules.push(Rule { allows, operation, patterns: patterns.into_iter().collect(), exceptions: Vec::new() });
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let any_of = |patterns: &[String]| {
            let literals = patterns.iter().map(|it| format!(" \"{}\"", it.replace('\\', r"\\").replace('"', "\\\"")));
            format!("(regex{})", literals.collect::<String>())
        };
        write!(formatter, "{BASE}{}", if self.network { NETWORK } else { "" })?;
        // A rule without a filter would apply to every file.
        for Rule { allows, operation, patterns, exceptions } in self.rules.iter().filter(|it| !it.patterns.is_empty()) {
            let verb = if *allows { "allow" } else { "deny" };
            let operation = match operation {
                Operation::Read => "file-read-data",
                Operation::Write => "file-write*",
                Operation::Connect => "network-outbound",
            };
            match &exceptions[..] {
                [] => writeln!(formatter, "({verb} {operation} {})", any_of(patterns))?,
                _ => writeln!(
                    formatter,
                    "({verb} {operation} (require-all {} (require-not {})))",
                    any_of(patterns),
                    any_of(exceptions)
                )?,
            }
        }
        Ok(())
    }
}

/// Matches `path` and all in it.
fn below(path: &Path) -> String {
    format!("^{}(/|$)", escaped(path.to_string_lossy().trim_end_matches('/')))
}

fn exactly(path: &Path) -> String {
    format!("^{}$", escaped(&path.to_string_lossy()))
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A pattern of the path lists, in which `*` stays within one name.
fn any_case(pattern: &str) -> String {
    let mut rest = pattern.chars();
    let Some(first) = rest.next() else { return String::new() };
    let plain = any_spelling(first) + &any_case(rest.as_str());
    let as_ligature = |(odd, letters): &(char, &str)| {
        let (start, rest) = pattern.split_at_checked(letters.len())?;
        (letters.len() > 1 && start.eq_ignore_ascii_case(letters)).then(|| format!("|{odd}{}", any_case(rest)))
    };
    let others: String = FOLDS.iter().filter_map(as_ligature).collect();
    if others.is_empty() { plain } else { format!("({plain}{others})") }
}

fn any_spelling(character: char) -> String {
    let (small, capital) = (character.to_ascii_lowercase(), character.to_ascii_uppercase());
    let plain = match character {
        '*' => "[^/]*".into(),
        _ if small != capital => format!("[{small}{capital}]"),
        _ => escaped(&character.to_string()),
    };
    match FOLDS.iter().find(|(_, letters)| letters.chars().eq([small])) {
        Some((odd, _)) => format!("({plain}|{odd})"),
        None => plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::confine::{Names, Site, Terms};
    use crate::model::Grants;
    use crate::store::Folders;

    fn allows(profile: &Profile, operation: Operation, path: &str) -> bool {
        let matches =
            |patterns: &[String]| patterns.iter().any(|it| regex_lite::Regex::new(it).unwrap().is_match(path));
        let applies =
            |rule: &&Rule| rule.operation == operation && matches(&rule.patterns) && !matches(&rule.exceptions);
        profile.rules.iter().rfind(applies).is_some_and(|rule| rule.allows)
    }

    #[test]
    fn the_profile_decides_as_the_policy_does() {
        let (folders, root) = (Folders { home: "/nowhere/a (b)".into() }, Path::new("/nowhere/a (b)/project"));
        let granted: Grants = toml::from_str("read = ['.env.test']\nwrite = ['~/notes']").unwrap();
        let refused: Grants = toml::from_str("read = ['~/private']\nwrite = ['vendor']").unwrap();
        let site = Site { folders: &folders, root, cwd: root, plugin_files: &[root.join("guard.wasm")] };
        let own_data = OwnData::new(Author::Trusted, folders.home.join(".claude"));
        let policy = Confinement::for_native_hook(Terms { granted: &granted, refused: &refused }, site, own_data);
        let profile = Profile::of(&policy);

        let in_project = "src/a.rs .env a/b/.ENV .env.example .env.test a/key.pem vendor/a guard.wasm .git/index \
            .git/config .git/hooks/pre-commit .git/modules/a/config .git/modules/logs/config HEAD src/HEAD \
            .git/refs/heads/hooks .git/conﬁg .git/hookſ/a hooKcell.toml .claude/settings.json \
            .claude/hooks/a.sh .claude/hooks/a.log hookcell.toml";
        let in_home = ".bashrc .ßh/id_rsa .ssh/id_rsa .ssh/config .gnupg/a.md .aws/credentials .cache/a .cache/hookcell/a notes/a \
            other/a private/a .claude/a.log .claude/state.json .claude/a.sh .claude/projects/a.jsonl .claude/settings.json";
        let paths = in_project.split_whitespace().map(|path| root.join(path));
        for path in paths.chain(in_home.split_whitespace().map(|path| folders.home.join(path))) {
            let (names, text) = (Names::only(&path), path.to_str().unwrap());
            assert_eq!(allows(&profile, Operation::Read, text), policy.check_read(names).is_ok(), "read {text}");
            assert_eq!(allows(&profile, Operation::Write, text), policy.check_write(names).is_ok(), "write {text}");
        }
        let text = profile.to_string();
        assert!(text.contains(r#""^/nowhere/a \\(b\\)/notes(/|$)""#) && !text.contains("remote ip"), "{text}");
    }
}
