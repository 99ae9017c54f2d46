//! The managed config, seen from a user namespace that does not map root. This takes root, or a range in `/etc/subuid`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::harness::events::bash;
use crate::harness::{HOOKCELL, Reply, World, feed};

const SCRIPT: &str = r#"
    set -e
    mkdir etc work
    mount -t overlay overlay -o lowerdir=/etc,upperdir=etc,workdir=work /etc
    mkdir -p /etc/hookcell && mount -t tmpfs -o mode=755 tmpfs /etc/hookcell
    printf '[hooks.command-guard]\nreason = "Managed."' >/etc/hookcell/hookcell.toml
    chown "$1" /etc/hookcell/hookcell.toml && chmod "$2" /etc/hookcell/hookcell.toml
    mount -t tmpfs tmpfs "$HOME" && cp "$0" "$HOME/hookcell" && cd "$HOME"
    exec setpriv --reuid 1000 --regid 1000 --clear-groups $3 ./hookcell run
"#;

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// A call by an ordinary user, through `wrapper`, with a managed file of this owner and mode.
fn run(owner: &str, mode: &str, wrapper: &str) -> Reply {
    let world = World::in_folder(&std::env::temp_dir());
    fs::set_permissions(world.folder.path(), Permissions::from_mode(0o755)).unwrap();
    let mut root = world.command("unshare");
    root.arg("--mount").args(if is_root() { &[][..] } else { &["--map-auto", "--map-root-user"] });
    feed(root.args(["sh", "-c", SCRIPT, HOOKCELL, owner, mode, wrapper]), &world.payload(&bash("git reset --hard")))
}

#[test]
fn roots_file_counts_in_a_user_namespace() {
    for wrapper in ["unshare --map-current-user", "unshare --map-root-user"] {
        run("0:0", "664", wrapper).assert_blocked("[command-guard] Managed.");
        run("0:0", "666", wrapper).assert_blocked("others than root");
    }
    run("1000", "644", "unshare --map-current-user").assert_blocked("others than root");
}

#[test]
fn nobody_elses_file_counts_outside_one() {
    // Without root, the test is itself in a namespace, where 65534 stands for root too.
    for owner in ["1000", "1001"].into_iter().chain(is_root().then_some("65534")) {
        run(owner, "644", "").assert_blocked("others than root");
    }
}
