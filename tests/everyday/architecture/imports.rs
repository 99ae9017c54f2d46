//! Which of a crate's files use which others. A `pub use` only passes a name on, so it leads to the file that defines it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// A file, by its path from the crate's root.
pub type Module = Vec<String>;

pub struct Sources {
    files: BTreeMap<Module, SourceFile>,
    imports: BTreeMap<Module, BTreeSet<Module>>,
}

#[derive(Default)]
struct SourceFile {
    text: String,
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Vec<String>>,
    used_paths: Vec<Vec<String>>,
}

impl Sources {
    pub fn read(root: &Path) -> Self {
        let mut sources = Self { files: BTreeMap::new(), imports: BTreeMap::new() };
        fs::read_dir(root).unwrap().for_each(|entry| sources.add(&entry.unwrap().path(), Vec::new()));
        sources.files.retain(|module, _| module.last().is_none_or(|name| name != "tests"));
        for (module, file) in &sources.files {
            let found = file.used_paths.iter().filter_map(|path| sources.definer(module, path));
            let imported = found.filter(|other| other != module).collect();
            sources.imports.insert(module.clone(), imported);
        }
        sources
    }

    pub fn modules(&self) -> impl Iterator<Item = &Module> {
        self.files.keys()
    }

    pub fn imports_of(&self, module: &Module) -> &BTreeSet<Module> {
        &self.imports[module]
    }

    /// Without its unit tests.
    pub fn text_of(&self, module: &Module) -> &str {
        self.files[module].text.split("#[cfg(test)]").next().unwrap()
    }

    fn add(&mut self, path: &Path, mut module: Module) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name == "main" {
            return;
        }
        if name != "mod" && name != "lib" {
            module.push(name.into());
        }
        if path.is_dir() {
            fs::read_dir(path).unwrap().for_each(|entry| self.add(&entry.unwrap().path(), module.clone()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let mut file = SourceFile { text: fs::read_to_string(path).unwrap(), ..SourceFile::default() };
            file.visit_file(&syn::parse_file(&file.text).unwrap());
            self.files.insert(module, file);
        }
    }

    /// The file that defines what `path` means in `module`. It is `module` itself for another crate's item.
    fn definer(&self, module: &[String], path: &[String]) -> Option<Module> {
        let Some((first, rest)) = path.split_first() else { return Some(module.into()) };
        let child = [module, std::slice::from_ref(first)].concat();
        let alias = self.files.get(module).and_then(|file| file.aliases.get(first));
        match (first.as_str(), alias) {
            ("crate", _) => self.definer(&[], rest),
            ("super", _) => self.definer(module.split_last()?.1, rest),
            ("self", _) => self.definer(module, rest),
            _ if self.files.contains_key(&child) => self.definer(&child, rest),
            (_, Some(meaning)) if meaning[0] != *first => self.definer(module, &[meaning, rest].concat()),
            _ => Some(module.into()),
        }
    }
}

impl SourceFile {
    fn add_use(&mut self, mut path: Vec<String>, tree: &UseTree, is_export: bool) {
        let (name, alias) = match tree {
            UseTree::Path(inner) => {
                return self.add_use([path, vec![inner.ident.to_string()]].concat(), &inner.tree, is_export);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.add_use(path.clone(), it, is_export));
            }
            UseTree::Glob(_) => return self.used_paths.push(path),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        self.aliases.insert(alias.unwrap_or_else(|| path.last().unwrap().clone()), path.clone());
        if !is_export {
            self.used_paths.push(path);
        }
    }
}

impl Visit<'_> for SourceFile {
    fn visit_item_use(&mut self, item: &ItemUse) {
        // Choosing one system's module under a common name passes it on too.
        let is_export = !matches!(item.vis, Visibility::Inherited) || matches!(item.tree, UseTree::Rename(_));
        self.add_use(Vec::new(), &item.tree, is_export);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        // A lone small name is a variable, even where a module is called the same.
        if names.len() > 1 || names[0].starts_with(char::is_uppercase) {
            self.used_paths.push(names);
        }
        visit::visit_path(self, path);
    }

    /// The only inline modules are unit tests and generated bindings.
    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_visibility(&mut self, _: &Visibility) {}
}
