//! The real `notify-send`, on a session bus of the test's own.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{World, events, repository, tools};

struct Running(Child);

impl Running {
    /// Starts a program, and gives the lines that it prints.
    fn start(command: &mut Command) -> (Self, impl Iterator<Item = String> + use<>) {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        (Self(child), lines)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn the_desktop_gets_the_agents_words_as_text() {
    let (world, folder) = (World::new(), TempDir::new().unwrap());
    // With no folder of services, the bus can start nothing of this machine's desktop.
    let config = format!(
        "<busconfig><listen>unix:dir={}</listen><policy context='default'>\
         <allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>",
        folder.path().display()
    );
    let mut daemon = world.command("dbus-daemon");
    daemon.args(["--nofork", "--print-address", "--config-file"]).arg(world.write("~/bus.conf", config));
    let (_bus, mut printed) = Running::start(&mut daemon);
    let address = printed.next().unwrap();
    let bus = [("DBUS_SESSION_BUS_ADDRESS", address.as_str())];

    let mut server = world.command(tools::pip("jeepney==0.9.0").join("python"));
    let (_desktop, mut shown) =
        Running::start(server.arg(repository().join("tests/full/notification_server.py")).envs(bus));
    assert_eq!(shown.next().unwrap(), "ready");

    let said = json!({ "last_assistant_message": "--help <b>é</b> & C:\\new $(date)" });
    world.add_builtin("notify", "").run_in(&bus, &events::with(events::named("Stop"), said)).assert_pass();
    assert_eq!(
        serde_json::from_str::<Value>(&shown.next().unwrap()).unwrap(),
        json!([
            "hookcell",
            "[notify] The agent has finished in project",
            "--help &lt;b&gt;é&lt;/b&gt; &amp; C:\\new $(date)"
        ])
    );
}
