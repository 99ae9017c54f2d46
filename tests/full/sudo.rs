//! Root with a user's `HOME`, as `sudo` may leave it. This takes root, or a range in `/etc/subuid`.

use std::fs;
use std::os::unix::fs::symlink;

use crate::harness::events::{bash, named};
use crate::harness::guests::probe;
use crate::harness::{HOOKCELL, World, assert_contains, tools};

/// Runs a script in which `$0` is hookcell, and returns what it prints.
fn as_root(world: &World, script: &str) -> String {
    let mut root = world.command(if rustix::process::geteuid().is_root() { "env" } else { "unshare" });
    if root.get_program() == "unshare" {
        root.args(["--map-auto", "--map-root-user"]);
    }
    let script = format!("trap 'chown -R 0:0 ~' EXIT; chown -R 1000:1000 ~\n{script}");
    tools::succeed(root.args(["sh", "-c", &script, HOOKCELL])).stdout
}

const SCRIPT: &str = r#"
    "$0" install && "$0" add builtin:rate-limit --yes && "$0" trust --yes || exit
    for event in tool stop tool; do "$0" run <$event.json; done
    echo "found: $(find ~ -uid 0 -prune)"
"#;

#[test]
fn root_leaves_nothing_of_its_own_but_its_compiled_code() {
    let world = World::with_empty_cache();
    let acts = "[['count', '/state/n'], ['count', '/tmp/n'], ['mkdir', 'out/made'], ['count', 'out/made/file']]";
    let lines = format!("config = {{ deny = 'no', acts = {acts} }}\ngrant = {{ state = true, write = ['out'] }}");
    world.write("hookcell.toml", world.expand(&(probe("first", "once = true") + &probe("keeper", &lines))));
    world.write("tool.json", world.payload(&bash("ls")));
    world.write("stop.json", world.payload(&named("Stop")));

    let said = as_root(&world, SCRIPT);
    assert!(
        said.contains(&format!("found: {}/root\n", world.cache().display())) && !said.contains("the cache"),
        "{said}"
    );
    assert_eq!(world.read("out/made/file"), "3");
}

#[test]
fn root_writes_through_no_link_in_place_of_its_own_files() {
    let world = World::with_empty_cache();
    let roots = world.write("~/../roots/file", "kept");
    for (link, target) in [
        ("~/.local/share/hookcell/notices", roots.as_path()),
        ("~/.local/share/hookcell/log/decisions.jsonl", &roots),
        ("~/.cache/hookcell/root", roots.parent().unwrap()),
    ] {
        fs::create_dir_all(world.path(link).parent().unwrap()).unwrap();
        symlink(target, world.path(link)).unwrap();
    }
    world.configure(&probe("probe", "config.deny = 'no'")).write("tool.json", world.payload(&bash("ls")));
    assert_contains(&as_root(&world, r#""$0" run <tool.json; test $? = 2"#), "[probe] no");
    assert_eq!(world.read("~/../roots/file"), "kept");
    assert_eq!(roots.parent().unwrap().read_dir().unwrap().count(), 1);
}
