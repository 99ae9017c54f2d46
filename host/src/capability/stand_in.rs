//! What takes the place of the world outside while a plugin's cases run. It is asked only after the grants are checked.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use jiff::tz::TimeZone;
use serde::Deserialize;

use super::Error;
use super::bindings::hookcell::plugin::{exec, http};

#[derive(Debug, Default)]
pub struct StandIn {
    /// In place of hookcell's own environment.
    pub env: IndexMap<String, String>,
    pub exec: Vec<ExecReply>,
    pub http: Vec<HttpReply>,
    pub socket: Vec<SocketReply>,
    pub acts: Mutex<Vec<Act>>,
}

/// Something that the plugin ran or sent.
#[derive(Debug)]
pub struct Act {
    pub title: String,
    pub content: String,
    pub had_reply: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExecReply {
    /// The first words of the commands that it answers.
    command: Vec<String>,
    status: i32,
    stdout: String,
    stderr: String,
    error: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HttpReply {
    method: Option<String>,
    /// The start of the URLs that it answers.
    url: String,
    status: Option<u16>,
    headers: IndexMap<String, String>,
    body: String,
    error: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SocketReply {
    name: Option<String>,
    reply: String,
    error: Option<String>,
}

impl StandIn {
    pub fn take_acts(&self) -> Vec<Act> {
        std::mem::take(&mut self.acts())
    }

    pub(super) fn time_zone(&self) -> TimeZone {
        let named = self.env.get("TZ").and_then(|name| TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok());
        named.unwrap_or(TimeZone::UTC)
    }

    pub(super) fn has_program(&self, program: &str) -> bool {
        self.exec.iter().any(|reply| reply.error.is_none() && reply.command.first().is_none_or(|it| it == program))
    }

    pub(super) fn run(&self, words: &[String], stdin: &[u8]) -> Result<exec::Output, Error> {
        let reply = self.exec.iter().find(|reply| words.starts_with(&reply.command));
        let reply = self.answer(format!("exec {}", words.join(" ")), stdin, reply, |reply| &reply.error)?;
        Ok(exec::Output { status: reply.status, stdout: reply.stdout.into(), stderr: reply.stderr.into() })
    }

    /// `url` is where the request would go, with any variable in the grant filled in.
    pub(super) fn send(&self, url: &str, request: &http::Request) -> Result<http::Response, Error> {
        let reply = self.http.iter().find(|reply| {
            url.starts_with(&reply.url) && reply.method.iter().all(|it| it.eq_ignore_ascii_case(&request.method))
        });
        let headers: String = request.headers.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
        let content = [headers.as_bytes(), &request.body].concat();
        let reply = self.answer(format!("http {} {url}", request.method), &content, reply, |reply| &reply.error)?;
        let headers = reply.headers.into_iter().collect();
        Ok(http::Response { status: reply.status.unwrap_or(200), headers, body: reply.body.into() })
    }

    pub(super) fn call(&self, name: &str, request: &[u8]) -> Result<Vec<u8>, Error> {
        let reply = self.socket.iter().find(|reply| reply.name.iter().all(|it| it == name));
        self.answer(format!("socket {name}"), request, reply, |reply| &reply.error).map(|reply| reply.reply.into())
    }

    pub(super) fn notify(&self, title: &str, body: &str) -> Result<(), Error> {
        self.answer(format!("notify {title}"), body.as_bytes(), Some(&()), |()| &None)
    }

    fn answer<T: Clone>(
        &self,
        title: String,
        content: &[u8],
        reply: Option<&T>,
        error: impl FnOnce(&T) -> &Option<String>,
    ) -> Result<T, Error> {
        self.acts().push(Act { title, content: String::from_utf8_lossy(content).into(), had_reply: reply.is_some() });
        let reply = reply.ok_or_else(|| Error::Failed("the case has no reply for this".into()))?;
        error(reply).clone().map_or_else(|| Ok(reply.clone()), |error| Err(Error::Failed(error)))
    }

    fn acts(&self) -> MutexGuard<'_, Vec<Act>> {
        self.acts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
