//! What the handlers of all calls share. Each kind of call adds its own methods to the [`Broker`], in its own file.

use std::collections::HashSet;

use rustix::fs::{Access, AtFlags, FileType, Mode, accessat};
use rustix::io::Errno;

use super::groups::Groups;
use super::listener::Response;
use super::outcome::Outcome;
use super::requester::Requester;
use super::target::{FileId, Found, NameInFolder, Target};
use crate::confine::checks::Kind;
use crate::confine::lack::Lack;
use crate::confine::policy::Confinement;
use crate::confine::probes;
use crate::confine::record::Observed;

/// Further refusals and rehearsed acts of one run are not listed.
const MAX_LISTED: usize = 50;

/// Checks a program's calls, and makes them in its place.
pub struct Broker<'a> {
    pub policy: &'a Confinement,
    pub groups: Groups,
    pub record: Observed,
    /// The files that got their second name in this run, and so are known to be no secrets.
    pub linked: HashSet<FileId>,
    pub servers: Vec<Server>,
}

/// A Unix socket on which the program itself listens.
pub struct Server {
    /// Held open, or its number could pass to the socket of a server outside.
    pub file: Found,
    pub socket: FileId,
}

impl<'a> Broker<'a> {
    pub fn new(policy: &'a Confinement, groups: Groups) -> Self {
        Self { policy, groups, record: Observed::default(), linked: HashSet::new(), servers: Vec::new() }
    }

    pub fn refuse(&mut self, lack: Lack, requester: &Requester) -> Response {
        let error = if matches!(lack, Lack::Forbidden(_)) { Errno::PERM } else { Errno::ACCESS };
        let lacks = &mut self.record.lacks;
        let is_known = lacks.len() >= MAX_LISTED || lacks.contains(&lack) || self.policy.is_accepted(&lack);
        if !is_known && !probes::is_probe(&lack, self.policy, || requester.program()) {
            lacks.push(lack);
        }
        Response::Error(error)
    }

    /// Lists an act of a dry run.
    pub fn rehearse(&mut self, act: String) {
        let rehearsed = &mut self.record.rehearsed;
        if rehearsed.len() < MAX_LISTED && !rehearsed.contains(&act) {
            rehearsed.push(act);
        }
    }

    /// Where to make a change that the policy has `checked`, or `None` if it is only listed.
    pub fn enter<'t>(
        &mut self,
        verb: &str,
        target: &'t Target,
        checked: Result<(), Lack>,
    ) -> Outcome<Option<NameInFolder<'t>>> {
        if checked.is_ok() && self.only_rehearses(verb, target) {
            return Ok(None);
        }
        let entry = target.entry()?;
        if let Err(lack) = checked {
            // What the folder's own mode forbids would have failed natively too.
            accessat(&entry.folder, ".", Access::WRITE_OK, AtFlags::EACCESS)?;
            return Err(lack.into());
        }
        Ok(Some(entry))
    }

    /// Whether this change is only listed, because the run is not live.
    pub fn only_rehearses(&mut self, verb: &str, target: &Target) -> bool {
        let (path, policy) = (&target.path, self.policy);
        let is_temporary = policy.temporary_folders.iter().any(|folder| path.starts_with(folder))
            && !path.starts_with(&policy.home)
            && !path.starts_with(&policy.root);
        let is_rehearsed = !policy.is_live && !is_temporary && !target.is_anonymous();
        if is_rehearsed {
            self.rehearse(format!("{verb} {}", path.display()));
        }
        is_rehearsed
    }

    /// For a change to a file itself, which shows under each of its names.
    pub fn check_content_change(&self, target: &Target, found: &Found, kind: Kind) -> Result<(), Lack> {
        self.policy.check_write_as(target.names(), kind)?;
        self.check_links(target, found).map_err(|_| Lack::Protected(target.path.clone()))
    }

    pub fn check_links(&self, target: &Target, found: &Found) -> Result<(), Lack> {
        let has_other_names = found.kind() == FileType::RegularFile && found.stat.st_nlink > 1;
        if has_other_names && !self.linked.contains(&found.id()) {
            self.policy.check_hard_link(&target.path)
        } else {
            Ok(())
        }
    }
}

/// The mode for a file that is no folder, unless it would have a program run as its owner or group.
pub fn plain_mode(mode: i32) -> Result<Mode, Lack> {
    let mode = Mode::from_raw_mode(mode as u32);
    if mode.intersects(Mode::SUID | Mode::SGID) {
        Err(Lack::Forbidden("the setuid or setgid bit".into()))
    } else {
        Ok(mode)
    }
}
