//! Which of a program's arguments are files, and what it does to each.

use super::file_table::{UNKNOWN_PROGRAM, USAGES};
use super::usage::Operands;
use crate::access::Action;
use crate::options::Arguments;
use crate::run::Run;
use crate::text::{UNKNOWN, any_matches};
use crate::{git, path};

/// A folder is repeated for each file, so a longer one counts as unknown.
const MAX_FOLDER_LENGTH: usize = 512;

pub struct File {
    pub action: Action,
    pub word: String,
    /// It was written `host:path`.
    pub is_remote: bool,
    /// Where a move takes it.
    pub destination: Option<String>,
}

pub fn files(run: &Run) -> Vec<File> {
    let known = USAGES.iter().find_map(|usage| Some((usage, usage.command.strip(&run.program, &run.args)?)));
    let (usage, args) = known.unwrap_or((&UNKNOWN_PROGRAM, &run.args));
    let mut valued: Vec<_> = usage.files.iter().map(|(options, _)| *options).collect();
    valued.extend([usage.valued, usage.folder]);
    if let Operands::AfterScript(_, options) | Operands::Search(options) = usage.operands {
        valued.push(options);
    }
    let end = match usage.operands {
        Operands::Before(_, option) => args.iter().position(|arg| any_matches(option, arg)),
        _ => None,
    };
    let split = Arguments::split(&args[..end.unwrap_or(args.len())], &valued);

    let mut files = operand_files(usage.operands, &split);
    if files.is_empty() && matches!(usage.operands, Operands::Search(_)) && searches_folder(run) {
        files.push(File::local(Action::Read, "."));
    }
    let folder = split.values(usage.folder).last().map(String::from).or_else(|| git::folder(&run.program, &run.args));
    if let Some(folder) = folder.filter(|folder| folder.len() <= MAX_FOLDER_LENGTH) {
        let local = files.iter_mut().filter(|file| !file.is_remote);
        for word in local.flat_map(|file| file.destination.iter_mut().chain([&mut file.word])) {
            if !word.is_empty() && !path::is_rooted(word) {
                *word = [&folder, "/", word].concat();
            }
        }
    }
    for &(options, action) in usage.files {
        files.extend(split.values(options).map(|value| File::new(action, without_key(value))));
    }
    let may_attach = match usage.operands {
        Operands::AfterScript(..) | Operands::Search(_) | Operands::AfterExpression => false,
        Operands::Names => !usage.files.is_empty(),
        _ => true,
    };
    if may_attach {
        files.extend(args.iter().filter_map(|arg| attachment(arg)).map(|word| File::new(Action::Copy, word)));
    }
    files
}

fn searches_folder(run: &Run) -> bool {
    // Input from a pipe or a file is never quite unknown: it ends a line.
    run.matches("git") || run.matches("*grep -r|-R|--recursive") || (run.matches("rg|ag|ack") && *run.input == *UNKNOWN)
}

fn operand_files(kind: Operands, split: &Arguments) -> Vec<File> {
    let each = |action, operands: &[&str]| operands.iter().map(|word| File::new(action, word)).collect();
    match kind {
        Operands::Names => Vec::new(),
        Operands::Each(action) | Operands::Before(action, _) => each(action, &split.operands),
        Operands::Addition => each(Action::Copy, split.operands.split_last().map_or(&[], |(_, sources)| sources)),
        Operands::AfterScript(action, options) => {
            let mut files = split.operands.iter();
            // BSD's `sed -i ''` takes an empty suffix before its script.
            if action == Action::Edit && split.operands.first() == Some(&"") {
                files.next();
            }
            if split.values(options).next().is_none() {
                files.next();
            }
            each(action, files.as_slice())
        }
        Operands::Search(options) => operand_files(Operands::AfterScript(Action::Read, options), split),
        Operands::AfterExpression => match split.operands.as_slice() {
            [first, files @ ..] if !any_matches("*.yaml|*.yml", first) => each(Action::Read, files),
            files => each(Action::Read, files),
        },
        Operands::Transfer(action) => transfer(action, split, false),
        Operands::Mirror => transfer(Action::Copy, split, true),
        Operands::Keyed => {
            let keyed = |word: &&str| match word.split_once('=')? {
                ("if", file) => Some(File::new(Action::Read, file)),
                ("of", file) => Some(File::new(Action::Overwrite, file)),
                _ => None,
            };
            split.operands.iter().filter_map(keyed).collect()
        }
    }
}

fn transfer(action: Action, split: &Arguments, mirrors: bool) -> Vec<File> {
    let (destination, sources) = match (split.values("-t|--target-directory").last(), split.operands.as_slice()) {
        (Some(destination), sources) => (destination, sources),
        (None, [sources @ .., destination]) if !sources.is_empty() => (*destination, sources),
        _ => return Vec::new(),
    };
    let destination = if destination.len() > MAX_FOLDER_LENGTH { UNKNOWN } else { destination };
    let action = if action == Action::Move && destination == "/dev/null" { Action::DeleteTree } else { action };
    let mut files = Vec::new();
    for source in sources {
        // Like `*`, these stand for all that a folder holds, and single nothing out.
        let folder = [".[!.]*", ".[^.]*", ".??*"].into_iter().find_map(|hidden| source.strip_suffix(hidden));
        let source = &folder.map_or_else(|| source.to_string(), |folder| [folder, "*"].concat());
        let moves_to = (action == Action::Move && !destination.contains(':')).then(|| destination.into());
        files.push(File { destination: moves_to, ..File::new(action, source) });
        // Only the disk knows whether the destination is a folder, so both readings count.
        let inside = if mirrors && source.ends_with('/') { "*" } else { path::file_name(source) };
        let replaces = if mirrors { Action::DeleteTree } else { Action::Overwrite };
        files.push(File::new(replaces, &[destination, "/", inside].concat()));
    }
    if sources.len() == 1 && !destination.ends_with('/') {
        files.push(File::new(Action::Overwrite, destination));
    }
    files
}

impl File {
    fn new(action: Action, word: &str) -> Self {
        // As `scp`, `docker cp` and `git show` write it. Neither a URL nor a path that git is to leave out is a file.
        match word.split_once(':').filter(|(host, _)| !host.contains('/')) {
            Some((_, rest)) if any_matches("//*|!*|^*|(exclude*", rest) => Self::local(action, ""),
            Some((_, path)) => Self { is_remote: true, ..Self::local(action, path) },
            None => Self::local(action, word),
        }
    }

    pub fn local(action: Action, word: &str) -> Self {
        Self { action, word: word.into(), is_remote: false, destination: None }
    }
}

/// `FILE` in `--from-file=KEY=FILE`.
fn without_key(value: &str) -> &str {
    value.rsplit_once('=').map_or(value, |(_, file)| file)
}

/// The file in `@FILE`, `field=@FILE;type=…`, `field=<FILE` and `file://FILE`, which many programs read and send.
fn attachment(arg: &str) -> Option<&str> {
    memchr::memchr3(b'@', b'<', b':', arg.as_bytes())?;
    let (before, file) = arg.split_once(['@', '<']).or_else(|| arg.split_once("://"))?;
    let is_attachment = any_matches("*=|-d|file|fileb", before) || before.is_empty() || file.starts_with(['.', '/']);
    file.split(';').next().filter(|file| is_attachment && !file.contains(' '))
}
