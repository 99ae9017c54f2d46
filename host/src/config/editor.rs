//! Edits the hooks in a `hookcell.toml`, and keeps its comments, line endings and byte-order mark.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Serialize;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::{ConfigFile, proposal};
use crate::model::{Digest, Layer, text};
use crate::store::{CONFIG_FILE, Folders, Lock, files};

/// The lock is held for one read and one write, and never while a person is asked.
const LOCK_WAIT: Duration = Duration::from_secs(30);
/// The keys of a hook that get a table of their own, with a line for each member.
const SECTIONS: [&str; 3] = ["config", "grant", "refuse"];
/// The keys of a grant whose members get a line each, as in `exec.NAME = […]`.
const DOTTED: [&str; 2] = ["exec", "socket"];

/// The table of a file that holds hooks by name.
#[derive(Clone, Copy)]
pub enum Section {
    Hooks,
    Adopted,
}

impl Section {
    pub fn key(self) -> &'static str {
        match self {
            Self::Hooks => "hooks",
            Self::Adopted => "adopted",
        }
    }
}

pub struct Editor {
    /// The table whose hooks are edited.
    pub section: Section,
    pub layer: Layer,
    pub path: PathBuf,
    /// Empty if there was no file.
    pub before: String,
    document: DocumentMut,
}

struct Comment {
    text: String,
    /// The place in the file of the table that it was above.
    position: isize,
}

impl Editor {
    /// A draft of the file in `folder`. Only [`Editor::edit`] saves.
    pub fn open(layer: Layer, folder: &Path) -> Result<Self> {
        let path = folder.join(CONFIG_FILE);
        let before = files::read_text(&path)?.unwrap_or_default();
        let toml = text::without_bom(&before);
        let document = toml.parse().map_err(|error: toml_edit::TomlError| {
            let offset = error.span().map_or(0, |span| span.start);
            anyhow!("{}, {}", path.display(), text::at_line(toml, offset, error.message()))
        })?;
        Ok(Self { section: Section::Hooks, layer, path, before, document })
    }

    /// Applies `change` to the file as it is now, and replaces it in one step. It never breaks a file that worked,
    /// and fails if another program saves the file meanwhile.
    pub fn edit(
        folders: &Folders,
        layer: Layer,
        folder: &Path,
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Self> {
        let id = Digest::of(files::real_path(&folder.join(CONFIG_FILE)).as_os_str().as_encoded_bytes());
        let lock = folders.data().join("locks").join(format!("config-{}", id.short()));
        let _lock = Lock::acquire(&lock, Instant::now() + LOCK_WAIT)
            .with_context(|| format!("cannot take the lock {}", lock.display()))?;
        let mut editor = Self::open(layer, folder)?;
        let worked = editor.config().is_ok();
        change(&mut editor)?;
        if worked {
            editor.config().context("the change was not made, as it would break the config")?;
        }
        if editor.is_changed() {
            files::write_edited(&editor.path, &editor.before, &editor.text())?;
        }
        Ok(editor)
    }

    pub fn text(&self) -> String {
        let bom = &self.before[..self.before.len() - text::without_bom(&self.before).len()];
        let text = format!("{bom}{}", self.document).replace("\r\n", "\n");
        let is_crlf = self.before.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        if is_crlf { text.replace('\n', "\r\n") } else { text }
    }

    pub fn is_changed(&self) -> bool {
        self.text() != self.before
    }

    /// What the draft means.
    pub fn config(&self) -> Result<ConfigFile> {
        ConfigFile::parse(self.layer, self.path.clone(), &self.text())
    }

    pub fn names(&self) -> Vec<&str> {
        let hooks = self.document.get(self.section.key()).and_then(Item::as_table_like);
        hooks.into_iter().flat_map(TableLike::iter).map(|(name, _)| name).collect()
    }

    /// The keys of one hook, apart from how they are laid out.
    pub fn keys(&self, name: &str) -> Option<toml::Table> {
        let whole: toml::Table = self.document.to_string().parse().ok()?;
        whole.get(self.section.key())?.get(name)?.as_table().cloned()
    }

    /// Adds a hook with these keys at the end of the file.
    pub fn add(&mut self, name: &str, keys: &toml::Table) -> Result<()> {
        ensure!(!self.names().contains(&name), "{} has a hook `{name}` already", self.path.display());
        self.hook(name)?;
        keys.iter().try_for_each(|(key, value)| self.set(name, key, Some(value)))
    }

    /// Sets or removes one key of a hook, which is made if need be. What has its value already is left as written.
    pub fn set(&mut self, name: &str, key: &str, value: Option<impl Serialize>) -> Result<()> {
        let old = self.keys(name).unwrap_or_default();
        let new = value.map(toml::Value::try_from).transpose()?;
        set_member(self.hook(name)?, key, old.get(key), new.as_ref())
    }

    /// Adds to one of a hook's tables of grants. Its lists grow, and its other members are set.
    pub fn extend(&mut self, name: &str, key: &str, more: toml::Table) -> Result<()> {
        let mut grants = self.keys(name).and_then(|keys| keys.get(key)?.as_table().cloned()).unwrap_or_default();
        proposal::add_grants(&mut grants, more);
        self.set(name, key, Some(grants))
    }

    /// Removes a hook with the comment that touches it. Other comments stay.
    pub fn remove(&mut self, name: &str) {
        let orphan = self.comment_apart_from(name);
        if let Some(hooks) = self.document.get_mut(self.section.key()).and_then(Item::as_table_like_mut) {
            hooks.remove(name);
        }
        if let Some(orphan) = orphan {
            self.reattach(orphan);
        }
    }

    /// The comment above a hook's table that is not about that hook.
    fn comment_apart_from(&self, name: &str) -> Option<Comment> {
        let table = self.document.get(self.section.key())?.get(name)?.as_table()?;
        let position = table.position()?;
        let above = table.decor().prefix()?.as_str()?.replace('\r', "");
        let text = match above.rfind("\n\n") {
            Some(blank) => above[..=blank].to_string(),
            // A comment that opens the file may well be about all of it.
            None if headers(&self.document).iter().all(|&other| other >= position) => above,
            None => return None,
        };
        text.contains('#').then_some(Comment { text, position })
    }

    /// Puts a comment above the next table, or else at the end of the file.
    fn reattach(&mut self, Comment { text, position }: Comment) {
        let next = headers(&self.document).into_iter().filter(|&other| other > position).min();
        match next.and_then(|next| table_at(&mut self.document, next)) {
            Some(table) => {
                let joined = text + table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
                table.decor_mut().set_prefix(joined);
            }
            None => {
                let joined = text + self.document.trailing().as_str().unwrap_or_default();
                self.document.set_trailing(joined);
            }
        }
    }

    /// The table of a hook, which is made at the end of the file if need be.
    fn hook(&mut self, name: &str) -> Result<&mut dyn TableLike> {
        let misshapen = || format!("in {}, `{}.{name}` is not a table", self.path.display(), self.section.key());
        let trailing = self.document.trailing().as_str().unwrap_or_default().trim_end().to_string();
        let gap = if self.document.is_empty() && trailing.is_empty() { "" } else { "\n" };
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        if let Some(hooks) = self.document.entry(self.section.key()).or_insert(implicit.into()).as_table_mut()
            && !hooks.contains_key(name)
        {
            // Comments at the end of the file stay above the new table.
            let mut table = Table::new();
            table.decor_mut().set_prefix(if trailing.is_empty() { gap.into() } else { trailing + "\n\n" });
            table.set_position(Some(isize::MAX));
            hooks.insert(name, table.into());
            self.document.set_trailing("");
        }
        let hooks = self.document[self.section.key()].as_table_like_mut().with_context(misshapen)?;
        hooks.entry(name).or_insert(toml_edit::InlineTable::new().into()).as_table_like_mut().with_context(misshapen)
    }
}

/// Changes no more than differs between `old` and `new`.
fn set_member(
    table: &mut dyn TableLike,
    key: &str,
    old: Option<&toml::Value>,
    new: Option<&toml::Value>,
) -> Result<()> {
    let Some(new) = new.filter(|new| !new.as_table().is_some_and(toml::Table::is_empty)) else {
        table.remove(key);
        return Ok(());
    };
    if new.is_table() && !table.contains_key(key) && (SECTIONS.contains(&key) || DOTTED.contains(&key)) {
        let mut inner = Table::new();
        inner.set_dotted(DOTTED.contains(&key));
        table.insert(key, inner.into());
    }
    if let Some(members) = new.as_table()
        && let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut)
    {
        let old = old.and_then(toml::Value::as_table).cloned().unwrap_or_default();
        let mut keys = members.keys().chain(old.keys());
        keys.try_for_each(|key| set_member(inner, key, old.get(key), members.get(key)))?;
        // The spacing of an inline table depends on which member is the last. One that spans lines may hold comments.
        if let Some(inline) = table.get_mut(key).and_then(Item::as_inline_table_mut)
            && old.len() != members.len()
            && !inline.to_string().contains('\n')
        {
            inline.fmt();
        }
        return Ok(());
    }
    if old != Some(new) {
        let mut value: Value = new.to_string().parse()?;
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(written) => {
                *value.decor_mut() = written.decor().clone();
                *written = value;
            }
            None => _ = table.insert(key, value.into()),
        }
    }
    Ok(())
}

/// The place in the file of each `[header]` below `table`.
fn headers(table: &Table) -> Vec<isize> {
    let mut positions = Vec::new();
    for inner in table.iter().filter_map(|(_, item)| item.as_table()) {
        if !inner.is_implicit() && !inner.is_dotted() {
            positions.extend(inner.position());
        }
        positions.extend(headers(inner));
    }
    positions
}

fn table_at(table: &mut Table, position: isize) -> Option<&mut Table> {
    let mut tables = table.iter_mut().filter_map(|(_, item)| item.as_table_mut());
    tables.find_map(|table| if table.position() == Some(position) { Some(table) } else { table_at(table, position) })
}
