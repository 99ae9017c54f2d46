//! From a native hook to a built plugin and its config, with nothing of the user's changed yet.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::Table;

use super::target;
use crate::adopt::{Code, Launch, Ledger, NativeHook, Record, Surroundings, propose_grants};
use crate::author::{self, Toolchain, bash};
use crate::cli::manage::proposal::overlay;
use crate::cli::pipeline::Installation;
use crate::config::{DEFAULT_GUARDS, Editor, Intake};
use crate::hook::{Digest, Hook, Name, ScriptLanguage, Source, sensitive};
use crate::plugin::Candidate;
use crate::store::files;

pub struct Move {
    pub record: Record,
    /// Its `[hooks.NAME]` table.
    pub keys: Table,
    pub hook: Hook,
    /// `None` in a dry run.
    pub candidate: Option<Candidate>,
}

pub struct Planner<'a> {
    installation: &'a Installation,
    /// Those in the ledger, and those planned so far.
    records: Vec<Record>,
    built: HashMap<PathBuf, Vec<u8>>,
    dry_run: bool,
}

impl<'a> Planner<'a> {
    pub fn new(installation: &'a Installation, ledger: &Ledger, dry_run: bool) -> Self {
        Self { installation, records: ledger.records.clone(), built: HashMap::new(), dry_run }
    }

    /// The hooks adopted from a settings file whose scripts have changed since.
    pub fn edited(&self, settings: &Path) -> Vec<NativeHook> {
        let plugins = self.installation.plugins();
        let is_stale = |record: &&Record| {
            let config = target(self.installation, record.project.as_deref()).draft().and_then(|it| it.config());
            let hooks = config.map(|config| config.hooks(&plugins)).unwrap_or_default();
            hooks.iter().any(|hook| hook.name == record.name && plugins.staleness(hook).is_some())
        };
        self.records.iter().filter(|it| it.settings == settings).filter(is_stale).map(|it| it.native.clone()).collect()
    }

    /// An error is the reason why the hook stays as it is.
    pub fn plan(&mut self, native: &NativeHook, settings: &Path, project: Option<&Path>) -> Result<Move> {
        let (target, plugins) = (target(self.installation, project), self.installation.plugins());
        let around = Surroundings { home: &self.installation.folders.home, project };
        let launch = Launch::of(&native.line()?, around)?;
        let vars = launch.vars.iter().map(|(name, value)| format!("{name}={value}\n"));
        let given = vars.collect::<String>() + &launch.args.join(" ");
        ensure!(
            sensitive::mask(&given) == given,
            "its command holds a credential, which would end up in hookcell.toml; have it read a variable instead"
        );
        let mut draft = target.draft()?;
        ensure!(
            target.stays_trusted(&draft),
            "the project's hookcell.toml is not as approved; run `hookcell trust` first"
        );
        let record = self.record_for(native, &launch, settings, project, &draft);
        let plugin = plugin_path(self.installation, &record);

        let mut sources = sources(&launch, &plugin)?;
        // Whatever is plain from the script alone is said before a build that may take minutes.
        native.keys(&launch, propose_grants(&launch, &native.event, &sources, around)?)?;
        let source = Source::File(plugin);
        let bytes = (!self.dry_run).then(|| self.build(&launch, &sources[0])).transpose()?;
        let candidate = bytes.map(|bytes| Candidate::new(&source, bytes.into())).transpose()?;
        let script = candidate.as_ref().and_then(|it| it.plugin.manifest.as_ref()?.script.as_ref());
        if launch.language != ScriptLanguage::Bash {
            let siblings =
                script.iter().flat_map(|it| it.files.keys().skip(1)).filter(|it| !launch.wrappers.contains(it));
            let own = siblings.filter(|path| !path.iter().any(|name| name == "node_modules"));
            sources.extend(own.filter_map(|path| Some((path.clone(), files::read_text(path).ok()??))));
        }

        let mut keys = Table::from_iter([("plugin".into(), target.written(&source)?.into())]);
        keys.extend(candidate.iter().map(|it| ("sha256".into(), it.plugin.digest.to_string().into())));
        keys.extend(native.keys(&launch, propose_grants(&launch, &native.event, &sources, around)?)?);
        write(&mut draft, &record.name, &keys)?;
        let config = draft.config()?;
        let hook = match &candidate {
            Some(candidate) => Intake::new(&plugins, &target.root)?.admit(&config, &record.name, candidate)?.hook,
            None => {
                let entry = config.entry(&record.name)?.clone();
                entry.with_plugin(record.name.clone(), target.layer, source, Err(String::new()))
            }
        };
        self.records.push(record.clone());
        Ok(Move { record, keys, hook, candidate })
    }

    fn record_for(
        &self,
        native: &NativeHook,
        launch: &Launch,
        settings: &Path,
        project: Option<&Path>,
        draft: &Editor,
    ) -> Record {
        let earlier = self.records.iter().find(|it| it.settings == settings && it.native == *native);
        earlier.cloned().unwrap_or_else(|| {
            let stem = launch.stem().map_or_else(|| native.event.to_lowercase(), String::from);
            let is_free = |name: &Name| {
                !draft.names().contains(&&**name)
                    && !DEFAULT_GUARDS.contains(&&**name)
                    && !self.records.iter().any(|it| it.name == *name && it.project.as_deref() == project)
            };
            let stem = &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)];
            let numbered = (2..).map(|number| Name::from_lossy(&format!("{stem}-{number}")));
            let name =
                [Name::from_lossy(stem)].into_iter().chain(numbered).find(is_free).expect("numbers do not run out");
            Record { name, settings: settings.into(), project: project.map(PathBuf::from), native: native.clone() }
        })
    }

    fn build(&mut self, launch: &Launch, (script, text): &(PathBuf, String)) -> Result<Vec<u8>> {
        if matches!(launch.code, Code::Inline(_)) {
            files::write_private(script, text.as_bytes())?;
        }
        if !self.built.contains_key(script) {
            let wasm = author::build_script(script, &Toolchain::new(&self.installation.folders));
            self.built.insert(script.clone(), wasm.context("it cannot be built")?);
        }
        author::also_built_from(self.built[script].clone(), &launch.wrappers)
    }
}

/// Leaves room in a name for a number.
const MAX_STEM_BYTES: usize = 56;

/// The script and the siblings that are known without a build. Inline code is kept beside its `plugin`.
fn sources(launch: &Launch, plugin: &Path) -> Result<Vec<(PathBuf, String)>> {
    let extension = match launch.language {
        ScriptLanguage::Bash => "sh",
        ScriptLanguage::Python => "py",
        ScriptLanguage::JavaScript => "cjs",
    };
    Ok(match &launch.code {
        Code::Inline(code) => vec![(plugin.with_extension(extension), format!("{code}\n"))],
        Code::File(path) if launch.language == ScriptLanguage::Bash => bash::with_siblings(path)?.into_iter().collect(),
        Code::File(path) => vec![(path.clone(), files::read_text(path)?.unwrap_or_default())],
    })
}

pub fn plugin_path(installation: &Installation, record: &Record) -> PathBuf {
    let of_project = |root: &PathBuf| Digest::of(root.as_os_str().as_encoded_bytes()).short().to_string();
    let folder = record.project.as_ref().map_or("user".into(), of_project);
    installation.folders.adopted().join(folder).join(format!("{}.wasm", record.name))
}

/// A hook that is rebuilt keeps what the user has set, and gains the grants that its script now needs.
pub fn write(editor: &mut Editor, name: &str, keys: &Table) -> Result<()> {
    let Some(mut merged) = editor.keys(name) else { return editor.add(name, keys) };
    let mut renewed = keys.clone();
    renewed.retain(|key, _| matches!(key, "plugin" | "sha256" | "args" | "vars" | "grant"));
    overlay(&mut merged, renewed, false);
    merged.iter().try_for_each(|(key, value)| editor.set(name, key, Some(value)))
}
