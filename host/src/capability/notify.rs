//! The `notify` grant: a few desktop notifications, each under the hook's name.

use anyhow::{Result, bail, ensure};

use super::bindings::hookcell::plugin::notify;
use super::process::{self, Reach};
use super::{Error, HostState, failed};
use crate::model::{Refused, text};
use crate::platform::notifier::{DESKTOP_VARIABLES, notifiers, session_buses};

const MAX_PER_CALL: u32 = 3;
const MAX_TITLE_BYTES: usize = 100;
const MAX_BODY_BYTES: usize = 1000;

impl notify::Host for HostState {
    fn send(&mut self, title: String, body: String) -> Result<(), Error> {
        if !self.call.hook.grants.notify {
            return Err(self.lacks_grant(Refused::Notify, "a notification", "notify = true"));
        }
        self.notifications += 1;
        if self.notifications > MAX_PER_CALL {
            return Err(self.refuse(Refused::Notify, "a notification", format!("a call may show {MAX_PER_CALL}")));
        }
        let title = text::labelled(&self.call.hook.name, &text::one_line(&title, MAX_TITLE_BYTES));
        let body = text::clean(&body, MAX_BODY_BYTES);
        let act = || format!("notify \"{title}: {body}\"");
        if let Some(result) = self.intercept(act, |stand_in| stand_in.notify(&title, &body)) {
            return result;
        }
        self.show(&title, &body).map_err(failed)
    }
}

impl HostState {
    fn show(&mut self, title: &str, body: &str) -> Result<()> {
        for notifier in notifiers(title, body) {
            let Ok(mut command) = process::command(&self.call, notifier.program) else { continue };
            let desktop = DESKTOP_VARIABLES
                .into_iter()
                .filter_map(|name| Some((name, self.call.environment.outside.variable(name)?)));
            command.args(notifier.arguments).envs(desktop).envs(notifier.variables);
            let reach = if notifier.needs_only_bus { Reach::Sockets(session_buses()) } else { Reach::Everything };
            let output = self.run_program(command, b"", reach)?;
            ensure!(
                output.status == 0,
                "{} failed: {}",
                notifier.program,
                String::from_utf8_lossy(&output.stderr).trim()
            );
            return Ok(());
        }
        bail!("there is no program to show notifications; install `notify-send` (on Debian, the package libnotify-bin)")
    }
}
