use std::fmt::Display;

use serde::Serialize;

use crate::model::sensitive;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Ok,
    Warning,
    /// The user is unguarded, or blocked by a fault.
    Problem,
}

#[derive(PartialEq, Serialize)]
pub struct Finding {
    pub level: Level,
    /// A name that scripts can rely on.
    pub check: &'static str,
    pub finding: String,
    pub fix: Option<String>,
}

#[derive(Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    pub(super) fn ok(&mut self, check: &'static str, finding: impl Display) {
        self.0.push(Finding { level: Level::Ok, check, finding: masked(finding), fix: None });
    }

    pub(super) fn add(&mut self, level: Level, check: &'static str, finding: impl Display, fix: impl Display) {
        let finding = Finding { level, check, finding: masked(finding), fix: Some(masked(fix)) };
        if !self.0.contains(&finding) {
            self.0.push(finding);
        }
    }

    /// The findings from the mildest to the worst, and otherwise in the order of the checks.
    pub fn sorted(&self) -> Vec<&Finding> {
        let mut sorted: Vec<_> = self.0.iter().collect();
        sorted.sort_by_key(|finding| finding.level);
        sorted
    }

    pub fn count(&self, level: Level) -> usize {
        self.0.iter().filter(|finding| finding.level == level).count()
    }
}

/// A report is pasted into tickets and gathered from a whole fleet.
fn masked(text: impl Display) -> String {
    sensitive::mask(&text.to_string()).into()
}
