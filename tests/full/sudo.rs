//! Root with a user's `HOME`, as `sudo` may leave it. This takes root, or a range in `/etc/subuid`.

use crate::harness::events::{bash, named};
use crate::harness::guests::probe;
use crate::harness::{HOOKCELL, World, tools};

const SCRIPT: &str = r#"
    trap 'chown -R 0:0 ~' EXIT
    chown -R 1000:1000 ~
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

    let mut root = world.command(if rustix::process::geteuid().is_root() { "env" } else { "unshare" });
    if root.get_program() == "unshare" {
        root.args(["--map-auto", "--map-root-user"]);
    }
    let said = tools::succeed(root.args(["sh", "-c", SCRIPT, HOOKCELL])).stdout;
    assert!(
        said.contains(&format!("found: {}/root\n", world.cache().display())) && !said.contains("the cache"),
        "{said}"
    );
    assert_eq!(world.read("out/made/file"), "3");
}
