//! One guard's way from an event to a verdict.

use std::cell::Cell;

use hookcell_sdk::{Event, Result, Verdict};
use shell_analysis::{Action, Analysis, FileAccess, Setting, path, text};

use crate::config::Config;
use crate::hint;
use crate::input::Input;
use crate::places::Places;
use crate::rule::{CUSTOM_COMMAND, Level, Rule, UNKNOWN_INPUT, UNREADABLE};

/// Each link that is looked up costs the host system calls.
const MAX_LINK_LOOKUPS: usize = 32;
const MAX_SUBJECT_CHARS: usize = 160;

/// One guard's look at one event. It gathers the rules that are broken, and answers for the strictest.
pub struct Review<'a> {
    pub event: &'a Event,
    pub places: Places<'a>,
    cwd: String,
    rules: &'a [&'a Rule],
    config: Config,
    link_lookups: Cell<usize>,
    strictest: Option<Finding<'a>>,
}

struct Finding<'a> {
    rule: &'a Rule,
    level: Level,
    subject: String,
}

impl<'a> Review<'a> {
    pub fn open(event: &'a Event, rules: &'a [&'a Rule]) -> Result<Self> {
        let config = Config::read(event, rules)?;
        let mut places = Places::of(event);
        places.scratch = config.scratch.iter().map(|folder| places.listed(folder)).collect();
        let cwd = path::resolve("/", &event.cwd());
        Ok(Self { event, places, cwd, rules, config, link_lookups: Cell::new(0), strictest: None })
    }

    /// The `paths` of the config, each as `read` gives it. Its error is a mistake in the config.
    pub fn custom_paths(&self, read: fn(&str) -> std::result::Result<String, String>) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for written in &self.config.paths {
            paths.push(read(written).map_err(|cause| self.event.config_error(&cause))?);
        }
        Ok(paths)
    }

    /// What the tool call would do, whether through a shell or a file tool, with only the accesses that are `wanted`.
    /// Rules that list commands are applied.
    pub fn analyse(&mut self, wanted: fn(Action) -> bool) -> Analysis {
        let mut analysis = Analysis::default();
        match Input::of(self.event) {
            Input::Command(command) => {
                let (home, project) = (&self.places.home.named, &self.places.project.named);
                let setting = Setting { cwd: &self.cwd, home, project, wrappers: &self.config.wrappers };
                analysis = shell_analysis::analyse(&command, setting);
                self.check_commands(&analysis);
                analysis.accesses.retain(|access| wanted(access.action));
                for access in &mut analysis.accesses {
                    access.path = self.places.unlinked(std::mem::take(&mut access.path));
                    access.destination = access.destination.take().map(|path| self.places.unlinked(path));
                }
            }
            Input::Files(action, files) if wanted(action) => {
                analysis.accesses = files.iter().map(|file| self.access(action, file)).collect();
            }
            Input::Files(..) | Input::Harmless => {}
            Input::Unknown => self.flag(&UNKNOWN_INPUT, "This call"),
        }
        analysis
    }

    fn check_commands(&mut self, analysis: &Analysis) {
        if analysis.obstacle.is_some() {
            self.flag(&UNREADABLE, "The command");
        }
        for run in &analysis.runs {
            if self.is_denied() {
                break;
            }
            // Arguments may hold a secret, so only the program is named.
            let subject = || format!("This `{}` command", shown(&run.program));
            for rule in self.rules {
                if rule.is_broken_by(run, &self.places) {
                    self.flag(rule, &subject());
                }
            }
            if self.config.commands.iter().any(|command| run.matches(command)) && !run.is_rehearsal() {
                self.flag(&CUSTOM_COMMAND, &subject());
            }
        }
    }

    /// An access to a path that the event names outside any command.
    pub fn access(&self, action: Action, word: &str) -> FileAccess {
        let path = path::resolve(&self.cwd, &path::expand_home(word, &self.places.home.named));
        FileAccess { action, path: self.places.unlinked(path), word: word.into(), destination: None }
    }

    /// Where the path really leads, if a symbolic link takes it somewhere else.
    pub fn link_target(&self, access: &FileAccess) -> Option<String> {
        let word = &access.word;
        // The host resolves a word from where the command starts, which is wrong after a `cd`.
        let is_resolvable = !word.contains('*') && self.access(access.action, word).path == access.path;
        if !is_resolvable || self.link_lookups.get() == MAX_LINK_LOOKUPS {
            return None;
        }
        self.link_lookups.set(self.link_lookups.get() + 1);
        let target = self.event.real_path(word).or_else(|| self.event.real_path(&self.places.abbreviate(word)))?;
        (target != access.path).then_some(target)
    }

    pub fn flag_file(&mut self, rule: &'a Rule, access: &FileAccess) {
        let verb = match access.action {
            Action::Pass => "Passing",
            Action::Read => "Reading",
            Action::Copy => "Copying",
            Action::Edit => "Editing",
            Action::Overwrite => "Writing",
            Action::Move => "Moving",
            Action::Delete | Action::DeleteTree => "Deleting",
            Action::SetPermissions | Action::SetTreePermissions => "Changing access to",
        };
        self.flag(rule, &format!("{verb} `{}`", shown(&self.places.abbreviate(&access.path))));
    }

    /// `subject` starts the sentence that the rule's harm ends.
    pub fn flag(&mut self, rule: &'a Rule, subject: &str) {
        let level = self.config.level(rule);
        if level > self.strictest.as_ref().map_or(Level::Off, |finding| finding.level) {
            self.strictest = Some(Finding { rule, level, subject: subject.into() });
        }
    }

    /// Nothing that is found after this changes the verdict.
    pub fn is_denied(&self) -> bool {
        self.strictest.as_ref().is_some_and(|finding| finding.level == Level::Deny)
    }

    pub fn verdict(self) -> Verdict {
        let Some(Finding { rule: Rule { id, harm, instead, .. }, level, subject }) = self.strictest else {
            return Verdict::pass();
        };
        let reason = format!("{subject} would {harm} (rule {id}). {instead}");
        let verdict = if level == Level::Deny { Verdict::deny(reason) } else { Verdict::ask(reason) };
        verdict.tell_user(hint::to_relax(self.event, &self.places, id, level))
    }
}

fn shown(text: &str) -> String {
    text::display(text).chars().filter(|char| !char.is_control()).take(MAX_SUBJECT_CHARS).collect()
}
