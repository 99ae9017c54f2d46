//! Answers a hook's latest refusals, by a grant or by accepting them.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;
use toml::Table;

use crate::config::{Editor, LayerFile, Policy, Saved, Section, proposal};
use crate::model::{Grants, Layer, Name, Wanted};
use crate::store::log::{Damage, Decision, Log, Record};
use crate::store::{CONFIG_FILE, Installation};

const UNCONFINED: &str = "unconfined = true";

/// The refusals of one run of one hook.
pub struct RefusedRun {
    /// At least one, and the oldest first.
    pub refusals: Vec<Record>,
}

/// How refusals are answered.
#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    /// Grant just what was refused.
    Grant,
    /// Go on refusing it, and say no more of it.
    Refuse,
    /// Let the hook's programs run with all of the user's rights.
    Unconfine,
}

/// The lines that a hook's table is to get.
pub struct Allowance<'a> {
    pub lines: IndexSet<String>,
    file: LayerFile<'a>,
    section: Section,
    name: Name,
    /// `grant` or `refuse`.
    key: &'static str,
}

impl RefusedRun {
    /// The last refused run of `hook` or of each hook, newest first, in the session that had the last refusal.
    pub fn latest(installation: &Installation, hook: Option<&Name>) -> Result<Vec<Self>> {
        let mut runs: Vec<Self> = Vec::new();
        let mut damage = Damage::default();
        Log::of(&installation.folders).reader()?.read_back(|line| {
            let Some(record) = damage.parse::<Record>(line) else { return true };
            if record.decision != Decision::Refusal || hook.is_some_and(|hook| **hook != record.hook) {
                return true;
            }
            if runs.first().is_some_and(|latest| latest.first().session != record.session) {
                return false;
            }
            match runs.iter_mut().find(|run| run.first().hook == record.hook && run.first().layer == record.layer) {
                Some(run) if run.first().time == record.time => run.refusals.insert(0, record),
                Some(_) => {}
                None => runs.push(Self { refusals: vec![record] }),
            }
            true
        })?;
        Ok(runs)
    }

    /// The first refusal, which stands for the hook, the time and the place of all.
    pub fn first(&self) -> &Record {
        &self.refusals[0]
    }

    pub fn hook_name(&self) -> Result<Name> {
        Name::try_from(self.first().hook.clone()).map_err(anyhow::Error::msg)
    }

    /// Whether the config has since granted or accepted each of these refusals.
    pub fn is_answered(&self, installation: &Installation) -> bool {
        let Ok(mut draft) = self.config_file(installation).and_then(|file| file.draft()) else { return false };
        draft.section = self.section();
        let keys = draft.keys(&self.first().hook).unwrap_or_default();
        let has =
            |key: &str, line: &str| keys.get(key).and_then(toml::Value::as_table).is_some_and(|it| has_line(it, line));
        has("grant", UNCONFINED) || self.wanted().all(|it| has("grant", &it.line) || has("refuse", &it.line))
    }

    pub fn allowance<'a>(&self, installation: &'a Installation, name: Name, remedy: Remedy) -> Result<Allowance<'a>> {
        let file = self.config_file(installation)?;
        file.ensure_not_only_approved(&name)?;
        let key = if remedy == Remedy::Refuse { "refuse" } else { "grant" };
        let allowance = Allowance { lines: self.lines(remedy)?, file, section: self.section(), name, key };
        // Only its author knows the program or socket that a plugin meant.
        if let Some(line) = allowance.lines.iter().find(|it| it.contains("\"ARGUMENT\"") || it.ends_with("= \"PATH\""))
        {
            let (table, file) = (allowance.table(), allowance.file.folder.join(CONFIG_FILE));
            let then = if allowance.file.layer == Layer::Project { ", then run `hookcell trust`" } else { "" };
            bail!(
                "hookcell cannot tell what to grant; fill in `{line}`, and add it by hand to {table} in {}{then}",
                file.display()
            );
        }
        Ok(allowance)
    }

    fn wanted(&self) -> impl Iterator<Item = &Wanted> {
        self.refusals.iter().filter_map(|refusal| refusal.wanted.as_ref())
    }

    /// The lines of config that answer these refusals.
    fn lines(&self, remedy: Remedy) -> Result<IndexSet<String>> {
        if remedy == Remedy::Unconfine {
            return Ok([UNCONFINED.into()].into());
        }
        let answerable = self.wanted().filter(|wanted| wanted.is_grantable || remedy == Remedy::Refuse);
        let lines: IndexSet<_> = answerable.map(|wanted| wanted.line.clone()).collect();
        ensure!(!lines.is_empty(), "no grant allows that, so nothing was changed");
        Ok(lines)
    }

    /// The file that has the hook.
    fn config_file<'a>(&self, installation: &'a Installation) -> Result<LayerFile<'a>> {
        let Record { hook, layer, project, .. } = self.first();
        let root = match project {
            Some(project) => PathBuf::from(project),
            None => env::current_dir()?,
        };
        let (layer, folder) = match layer {
            Some(Layer::Adopted | Layer::User) => (Layer::User, installation.folders.config()),
            Some(Layer::Project) => (Layer::Project, root.clone()),
            Some(Layer::Managed) => {
                let file = installation.folders.managed().join(CONFIG_FILE);
                bail!(
                    "`{hook}` is a managed hook, whose grants only the administrator can change, in {}",
                    file.display()
                )
            }
            Some(Layer::CommandLine) | None => {
                bail!("`{hook}` has its grants on its command line; add a --grant there")
            }
        };
        Ok(LayerFile { installation, layer, folder, root })
    }

    fn section(&self) -> Section {
        if self.first().layer == Some(Layer::Adopted) { Section::Adopted } else { Section::Hooks }
    }
}

impl Allowance<'_> {
    /// The header of the table that gets the lines.
    pub fn table(&self) -> String {
        format!("[{}.{}.{}]", self.section.key(), self.name, self.key)
    }

    /// What each line stands for.
    pub fn grants(&self) -> impl Iterator<Item = Grants> {
        self.lines.iter().filter_map(|line| toml::from_str(line).ok())
    }

    /// The file as it would be. Fails if the policy would then refuse the hook.
    pub fn draft(&self) -> Result<Editor> {
        let mut draft = self.file.draft()?;
        self.write(&mut draft)?;
        if draft.is_changed() {
            self.check_policy(&draft)?;
        }
        Ok(draft)
    }

    pub fn carry_out(&self) -> Result<Saved> {
        self.file.edit(|editor| self.write(editor))
    }

    fn write(&self, editor: &mut Editor) -> Result<()> {
        editor.section = self.section;
        self.lines.iter().try_for_each(|line| editor.extend(&self.name, self.key, line.parse()?))
    }

    /// A hook that the policy refuses would block where it only lacked something before.
    fn check_policy(&self, draft: &Editor) -> Result<()> {
        let plugins = self.file.installation.plugins();
        let config = draft.config().context("nothing was changed")?;
        let hook = match self.section {
            Section::Adopted => config.adopted(&self.name).into_hook(self.name.clone(), ""),
            Section::Hooks => {
                config.hooks(&plugins).into_iter().find(|hook| hook.name == self.name).context("its hook is gone")?
            }
        };
        Policy::read(plugins.folders)?.check(&hook, &self.file.root, &plugins).context("nothing was changed")
    }
}

/// Whether adding `line` to a table of grants would change nothing.
fn has_line(grants: &Table, line: &str) -> bool {
    let Ok(line) = line.parse() else { return false };
    let mut extended = grants.clone();
    proposal::add_grants(&mut extended, line);
    extended == *grants
}
