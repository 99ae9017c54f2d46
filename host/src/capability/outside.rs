//! Chooses what lies beyond the sandbox: the real world, a dry run or a test's stand-in. Grants are checked before it.

use std::sync::Arc;

use jiff::tz::TimeZone;

use super::Error;
use super::stand_in::StandIn;
use super::trace::Trace;

#[derive(Clone, Debug)]
pub enum Outside {
    Real,
    /// Looking is real, and acting is only listed.
    Rehearsed,
    /// The files are real ones in a throwaway home. Variables, programs, servers and the desktop are the case's.
    StandIn(Arc<StandIn>),
}

impl Outside {
    /// What the plugin gets in place of an act, or `None` if the act is to be done. `act` follows "did not".
    pub(super) fn intercept<T>(
        &self,
        trace: &mut Trace,
        act: impl FnOnce() -> String,
        stand_in_reply: impl FnOnce(&StandIn) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        match self {
            Self::Real => None,
            Self::Rehearsed => {
                let act = act();
                trace.rehearse(&act);
                Some(Err(Error::Failed(format!("did not {act}; that needs `hookcell explain --live`"))))
            }
            Self::StandIn(stand_in) => Some(stand_in_reply(stand_in)),
        }
    }

    pub fn is_rehearsed(&self) -> bool {
        matches!(self, Self::Rehearsed)
    }

    /// Whether programs, and the folders that they start in, are this machine's.
    pub(super) fn has_real_programs(&self) -> bool {
        self.stand_in().is_none()
    }

    pub(super) fn has_program(&self, program: &str, is_installed: impl FnOnce() -> bool) -> bool {
        self.stand_in().map_or_else(is_installed, |stand_in| stand_in.has_program(program))
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        match self.stand_in() {
            Some(stand_in) => stand_in.env.get(name).cloned(),
            None => std::env::var_os(name).map(|value| value.to_string_lossy().into()),
        }
    }

    pub(super) fn time_zone(&self) -> TimeZone {
        self.stand_in().map_or_else(TimeZone::system, StandIn::time_zone)
    }

    fn stand_in(&self) -> Option<&StandIn> {
        if let Self::StandIn(stand_in) = self { Some(stand_in) } else { None }
    }
}
