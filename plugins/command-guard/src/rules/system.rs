use guard_kit::Rule;

/// Also broken by any write to a disk in `/dev`.
pub const WRITE_DEVICE: Rule = Rule::deny(
    "write-device",
    "overwrite a disk, partition or volume",
    "Work on an image file, and leave real disks to the user.",
)
.commands(&[
    "mkfs*|mke2fs|mkswap|mkdosfs|mkntfs|newfs*|blkdiscard .. /dev/* !-n",
    "wipefs .. /dev/* -a|--all|-o|--offset !-n|--no-act",
    "fdisk|sfdisk|gdisk|cfdisk .. /dev/* !-l|-d|-s|-J|--list|--dump|--json",
    "sgdisk .. /dev/* -Z|-z|-o|-d|-n|--zap*|--clear|--delete|--new",
    "parted .. /dev/* .. mklabel|mktable|mkpart|rm|resizepart",
    "badblocks -w",
    "hdparm --security-erase*",
    "nvme format|sanitize",
    "cryptsetup luksFormat|luksErase|erase",
    "mdadm --zero-superblock|--create",
    "lvremove|vgremove|pvremove|pvcreate",
    "zfs|zpool destroy !-n",
    "diskutil erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat",
    "diskutil apfs delete*|erase*",
]);

pub const WRITE_SYSTEM: Rule = Rule::deny(
    "write-system",
    "change or remove what the operating system or an account needs",
    "Prepare the change inside the project, and let the user install it.",
)
.commands(&["crontab -r", "userdel|deluser -r|--remove|--remove-home"]);

pub const SYSTEM_PERMISSIONS: Rule = Rule::deny(
    "system-permissions",
    "replace owners or modes that the system or the home folder depends on",
    "Change only the files that need it.",
);

pub const REPLACE_START_UP: Rule =
    Rule::deny("replace-start-up", "lose the user's own shell, git or SSH settings", "Show the user the lines to add.");

pub const EDIT_START_UP: Rule = Rule::ask(
    "edit-start-up",
    "change what every new shell, git or SSH session does",
    "Set it for this project or command instead.",
);

pub const SSH_ACCESS: Rule =
    Rule::deny("ssh-access", "change who can log in to this account", "Leave `authorized_keys` to the user.");

pub const RUN_DOWNLOAD: Rule = Rule::deny(
    "run-download",
    "run code straight from the network, unread",
    "Save it to a file and read it first, or use a package manager.",
);

pub const FORK_BOMB: Rule =
    Rule::deny("fork-bomb", "start processes without end, until the machine hangs", "Do not run it.");

pub const HALT: Rule = Rule::ask(
    "halt-machine",
    "shut the machine down or end all of the user's processes",
    "Stop the one process or service that is meant.",
)
.commands(&[
    "shutdown|reboot|halt|poweroff !-c",
    "systemctl reboot|halt|poweroff",
    "kill -9|-KILL|-TERM -1",
    "killall5",
]);
