//! Lists the links in a large tree. A folder that has not changed since the last time costs one `stat`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Cache, Stamp};
use crate::model::Digest;

/// Listing this many folders takes no longer than keeping a record of them.
const FEW_FOLDERS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
struct Listing {
    /// `None` for a folder that had only just changed.
    stamp: Option<String>,
    folders: Vec<PathBuf>,
    links: Vec<PathBuf>,
}

/// The listings by each folder's path from the top.
type Listings = HashMap<PathBuf, Listing>;

/// The links at any depth below `top`, apart from those in folders with a `skipped` name. It follows none.
pub fn links_below(top: &Path, skipped: &[&str], cache: Option<Cache>) -> Vec<PathBuf> {
    let entry = format!("{}.links", Digest::of(top.as_os_str().as_encoded_bytes()).short());
    let recorded = cache.as_ref().and_then(|cache| fs::read(cache.get(&entry)?).ok());
    let mut earlier: Listings = recorded.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();

    let (mut listings, mut links, mut newly_listed) = (Listings::new(), Vec::new(), 0);
    let mut pending = vec![PathBuf::new()];
    while let Some(inside) = pending.pop() {
        let folder = top.join(&inside);
        let stamp = folder.symlink_metadata().ok().and_then(|metadata| Stamp::of([Some(&metadata)]).if_settled());
        let listing = match earlier.remove(&inside) {
            Some(listing) if stamp.is_some() && listing.stamp == stamp => listing,
            _ => {
                newly_listed += 1;
                Listing { stamp, ..list(&folder, skipped) }
            }
        };
        links.extend(listing.links.iter().map(|name| folder.join(name)));
        pending.extend(listing.folders.iter().map(|name| inside.join(name)));
        listings.insert(inside, listing);
    }
    if newly_listed > FEW_FOLDERS
        && let (Some(cache), Ok(json)) = (cache, serde_json::to_vec(&listings))
    {
        // Without the record, the next call only lists the folders again.
        let _ = cache.put(&entry, &json);
    }
    links
}

fn list(folder: &Path, skipped: &[&str]) -> Listing {
    let mut listing = Listing::default();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_symlink() => listing.links.push(entry.file_name().into()),
            Ok(kind) if kind.is_dir() && !skipped.iter().any(|name| entry.file_name() == *name) => {
                listing.folders.push(entry.file_name().into());
            }
            _ => {}
        }
    }
    listing
}
