//! Lists the links in a large tree. A folder that has not changed since the last time costs one `stat`.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Cache;
use super::stamp::FolderStamp;
use crate::model::Digest;

/// Listing this many folders takes no longer than keeping a record of them.
const FEW_FOLDERS: usize = 32;

/// It borrows from the record, since a warm call reads thousands.
#[derive(Serialize, Deserialize)]
struct Listing<'a> {
    /// From the top.
    #[serde(borrow)]
    path: Cow<'a, [u8]>,
    stamp: FolderStamp,
    links: Vec<Vec<u8>>,
}

/// The links at any depth below `top`, apart from those in folders with a `skipped` name. It follows none.
pub fn links_below(top: &Path, skipped: &[&str], cache: Option<Cache>) -> Vec<PathBuf> {
    let Ok(handle) = File::open(top) else { return Vec::new() };
    let entry = format!("{}.links", Digest::of(top.as_os_str().as_bytes()).short());
    let record = cache.as_ref().and_then(|cache| fs::read(cache.get(&entry)?).ok()).unwrap_or_default();
    let mut listings: Vec<Listing> = postcard::from_bytes(&record).unwrap_or_default();

    let is_changed = |it: &mut Listing| !it.stamp.still_holds(&handle, as_path(&it.path));
    let mut pending: Vec<_> = listings.extract_if(.., is_changed).map(|it| as_path(&it.path).to_owned()).collect();
    if listings.is_empty() && pending.is_empty() {
        pending.push(".".into());
    }
    if !pending.is_empty() {
        let known = listings.iter().map(|it| &*it.path).chain(pending.iter().map(|it| it.as_os_str().as_bytes()));
        let listed = list_new(top, &handle, pending.clone(), &known.collect(), skipped);
        let is_worth_keeping = listed.len().max(pending.len()) > FEW_FOLDERS;
        listings.extend(listed);
        if is_worth_keeping && let (Some(cache), Ok(bytes)) = (cache, postcard::to_stdvec(&listings)) {
            // Without the record, the next call only lists the folders again.
            let _ = cache.put(&entry, &bytes);
        }
    }
    let links = listings.iter().flat_map(|it| it.links.iter().map(|name| as_path(&it.path).join(as_path(name))));
    links.map(|inside| top.join(inside).components().collect()).collect()
}

/// Lists the `pending` folders, and those below them that are not `known`.
fn list_new(
    top: &Path,
    handle: &File,
    mut pending: Vec<PathBuf>,
    known: &HashSet<&[u8]>,
    skipped: &[&str],
) -> Vec<Listing<'static>> {
    let mut listings = Vec::new();
    while let Some(inside) = pending.pop() {
        let Some(stamp) = FolderStamp::of(handle, &inside) else { continue };
        let mut links = Vec::new();
        for entry in top.join(&inside).read_dir().into_iter().flatten().flatten() {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            if kind.is_symlink() {
                links.push(name.as_bytes().into());
            } else if kind.is_dir() && !skipped.iter().any(|it| name == *it) {
                pending.extend(Some(inside.join(name)).filter(|it| !known.contains(it.as_os_str().as_bytes())));
            }
        }
        listings.push(Listing { path: inside.as_os_str().as_bytes().to_vec().into(), stamp, links });
    }
    listings
}

fn as_path(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}
