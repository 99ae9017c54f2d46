//! What belongs to the operating system.

use guard_kit::{Places, Rule, Zone};
use shell_analysis::text::any_matches;
use shell_analysis::{Action, FileAccess, path};

use crate::rules::system::{SYSTEM_PERMISSIONS, WRITE_DEVICE, WRITE_SYSTEM};

const DISKS: &str = "/dev/sd*|/dev/hd*|/dev/vd*|/dev/xvd*|/dev/nvme*|/dev/mmcblk*|/dev/disk*|/dev/rdisk*|/dev/md*|\
    /dev/dm-*|/dev/mapper/*|/dev/nbd*|/dev/mem|/dev/kmem";
const FOLDERS: [&str; 15] = [
    "/etc",
    "/private/etc",
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/boot",
    "/sys",
    "/proc/sys",
    "/proc/sysrq-trigger",
    "/var/lib",
    "/var/spool",
    "/System",
];
/// Where people put their own programs.
const LOCAL_FOLDERS: [&str; 2] = ["/usr/local", "/usr/src"];
pub const CACHES: [&str; 2] = ["/var/cache", "/var/lib/apt/lists"];
/// Single files in these are anyone's, but the whole must keep its owners.
const SHARED_FOLDERS: [&str; 4] = ["/usr/local/bin", "/usr/local/lib", "/var/log", "/var/run"];

pub fn owns(path: &str) -> bool {
    path::is_in_any(&FOLDERS, path) && !path::is_in_any(&LOCAL_FOLDERS, path) && !path::is_in_any(&CACHES, path)
}

pub fn judge_change(access: &FileAccess, places: &Places) -> Option<&'static Rule> {
    match places.zone(&access.path) {
        Zone::System if any_matches(DISKS, &access.path) => Some(&WRITE_DEVICE),
        Zone::System if owns(&access.path) => Some(&WRITE_SYSTEM),
        _ => None,
    }
}

pub fn judge_permissions(access: &FileAccess, places: &Places) -> Option<&'static Rule> {
    let tree = path::whole_folder(&access.path);
    let is_system = places.zone(tree) == Zone::System;
    let is_shared = || path::names(tree).count() == 1 || SHARED_FOLDERS.iter().any(|shared| path::covers(tree, shared));
    let harms = match access.action {
        _ if is_system && (owns(tree) || tree == "/") => true,
        Action::SetTreePermissions => places.is_home_in(tree) || (is_system && is_shared()),
        _ => false,
    };
    harms.then_some(&SYSTEM_PERMISSIONS)
}
