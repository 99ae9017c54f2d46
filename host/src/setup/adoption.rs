//! One `adopt`, from its plan to the last file that it changes.

use anyhow::{Context, Result};

use super::precompile;
use crate::adopt::{AdoptionPlan, Choice, Effect, Ledger, Migration, Progress};
use crate::config::Layers;
use crate::confine;
use crate::store::{Installation, Lock};

pub struct Adoption<'a> {
    pub plan: AdoptionPlan,
    pub migration: Migration,
    installation: &'a Installation,
    choice: &'a Choice,
    ledger: Ledger,
    _lock: Option<Lock>,
}

impl<'a> Adoption<'a> {
    /// Works out what would change. Unless it is for a dry run, no other `adopt` can run until this is dropped.
    pub fn new(installation: &'a Installation, choice: &'a Choice, effect: Effect) -> Result<Self> {
        let folders = &installation.folders;
        choice.ensure_exists()?;
        confine::prove().context("nothing was adopted")?;
        let _lock = Ledger::lock_for(effect, folders)?;
        let ledger = Ledger::read(folders)?;
        let plan = choice.plan(folders)?;
        let migration = Migration::plan(installation, &ledger, &choice.selection);
        Ok(Self { plan, migration, installation, choice, ledger, _lock })
    }

    pub fn changes_anything(&self) -> bool {
        self.plan.changes_anything() || self.migration.changes_anything()
    }

    /// Returns the plan that was carried out in the end.
    pub fn carry_out(mut self, report: &dyn Fn(Progress)) -> Result<AdoptionPlan> {
        let installation = self.installation;
        if self.plan.install_file.is_some() {
            precompile(installation, &Layers::here(&installation.plugins())?.hooks).context("nothing was adopted")?;
        }
        self.migration.carry_out(installation, &mut self.ledger, report)?;
        // The hooks that came back are in no plan yet.
        let plan = self.choice.plan(&installation.folders)?;
        plan.carry_out(&mut self.ledger, &installation.folders)?;
        Ok(plan)
    }
}
