//! Which program a command means, and whether it is installed.

use std::env;
use std::path::Path;

use super::line_for;
use crate::capability::bindings::hookcell::plugin::exec::Output;
use crate::capability::{Call, Environment, HostState, process};
use crate::model::{Refused, Subject, paths};
use crate::store::files::real_path;

impl Call {
    /// A command's first word, as a template would write it.
    ///
    /// A script means what it would run natively: a path starts in its own folder, and a name may lead into the
    /// project through `PATH`, as with an active `.venv`. A template names such a program by its path.
    pub(super) fn program_meant(&self, word: &str, folder: &Path) -> String {
        let (root, home) = (&self.environment.root, &self.environment.folders.home);
        if self.hook.script().is_none() || !self.environment.outside.has_real_programs() {
            return word.into();
        }
        let path = if word.contains('/') {
            paths::absolute(word, folder, home)
        } else {
            let search_path = env::var_os("PATH").unwrap_or_default();
            let mut candidates = env::split_paths(&search_path).map(|place| folder.join(place).join(word));
            match candidates.find(|path| self.is_installed(&path.to_string_lossy())) {
                Some(native) if process::find_program(word, root, home).as_ref() != Some(&native) => native,
                _ => return word.into(),
            }
        };
        let path = paths::normal(&path);
        let inside = path.strip_prefix(root).or_else(|_| path.strip_prefix(real_path(root)));
        inside.map_or(path.clone(), |inside| Path::new(".").join(inside)).to_string_lossy().into()
    }

    /// Paths are compared by where they are, so `./bin/x` is also `/project/bin/x`.
    pub(super) fn is_same_program(&self, one: &str, other: &str) -> bool {
        let place =
            |program| paths::normal(&paths::absolute(program, &self.environment.root, &self.environment.folders.home));
        one == other || one.contains('/') && other.contains('/') && place(one) == place(other)
    }

    pub(super) fn is_installed(&self, program: &str) -> bool {
        let Environment { root, folders, outside, .. } = &*self.environment;
        outside.has_program(program, || process::find_program(program, root, &folders.home).is_some())
    }
}

impl HostState {
    /// Whether a program is granted and installed. A no that might natively be a yes is a refusal.
    pub(super) fn look_for(&mut self, word: &str, folder: &Path) -> bool {
        let program = self.call.program_meant(word, folder);
        let mut templates = self.call.hook.grants.exec.values();
        if let Some(template) = templates.find(|template| self.call.is_same_program(template.program(), &program)) {
            return self.call.is_installed(template.program());
        }
        // Even looking at a path can leak its text, so one outside the project is taken to be there.
        let may_look = !program.contains('/') || program.starts_with("./") && !program.contains("..");
        if !may_look || self.call.is_installed(&program) {
            self.lacks_grant(
                Refused::Exec,
                Subject::Program(program.clone()),
                &line_for(&program, &["ARGUMENT".into()]),
            );
        }
        false
    }

    /// Stands in for `which`. It prints the name and not the path, as that is what a template matches.
    pub(super) fn answer_which(&mut self, sought: &str, folder: &Path) -> Output {
        if self.look_for(sought, folder) {
            Output { status: 0, stdout: format!("{sought}\n").into(), stderr: Vec::new() }
        } else {
            Output { status: 1, stdout: Vec::new(), stderr: Vec::new() }
        }
    }
}
