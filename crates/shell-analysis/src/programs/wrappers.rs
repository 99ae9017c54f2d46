//! Programs that run a command given in their arguments.

use super::launch::{Code, Inner, Launch, Place};
use crate::options::Arguments;
use crate::pattern::Pattern;
use crate::run::Run;
use crate::syntax::is_name;

struct Wrapper<'a> {
    command: Pattern<'a>,
    /// Its options that take a value, besides the two below.
    valued: &'a str,
    /// The options whose value is a line for a shell.
    line: &'a str,
    /// The options whose value is the folder to start in.
    folder: &'a str,
    /// How many operands of its own come before the command.
    skips: usize,
    /// It hands the words to a shell as one line.
    uses_shell: bool,
    /// Given no command, it starts a shell, which reads its input.
    logs_in: bool,
    /// The command does not inherit its environment.
    starts_afresh: bool,
    place: Place,
}

const fn wraps<'a>(command: &'a str, valued: &'a str) -> Wrapper<'a> {
    Wrapper {
        command: Pattern::new(command),
        valued,
        line: "",
        folder: "",
        skips: 0,
        uses_shell: false,
        logs_in: false,
        starts_afresh: false,
        place: Place::Here,
    }
}

/// It runs the command as another user or on another machine.
const fn afresh<'a>(command: &'a str, valued: &'a str) -> Wrapper<'a> {
    Wrapper { starts_afresh: true, ..wraps(command, valued) }
}

const fn container(command: &str, place: Place) -> Wrapper<'_> {
    Wrapper { folder: "-w|--workdir", skips: 1, place, ..afresh(command, CONTAINER_OPTIONS) }
}

const fn transfer_session<'a>(command: &'a str, line: &'a str) -> Wrapper<'a> {
    Wrapper { line, logs_in: true, skips: usize::MAX, place: Place::Transfer, ..wraps(command, "") }
}

/// It takes one operand, and a command as words, in `-c` or from its input.
const fn starts_shell(command: &str, starts_afresh: bool) -> Wrapper<'_> {
    let valued = "-s|-w|-g|--shell|--timeout";
    Wrapper { line: "-c|--command", skips: 1, logs_in: true, starts_afresh, ..wraps(command, valued) }
}

const SUDO: Wrapper = Wrapper {
    folder: "-D|--chdir",
    logs_in: true,
    ..afresh("sudo|doas|pkexec|run0", "-u|-g|-h|-p|-C|-T|-U|--user|--group")
};
const CONTAINER_OPTIONS: &str = "-e|-u|-v|-p|-l|-h|-m|--env|--env-file|--user|--volume|--volumes-from|--mount|--name|\
    --network|--net|--publish|--label|--platform|--entrypoint|--memory|--cpus|--gpus|--add-host|--cap-*|--device|\
    --restart|--pull|--hostname|--index|--link|--tmpfs|--security-opt|--shm-size";
const SSH_OPTIONS: &str = "-b|-c|-D|-E|-e|-F|-i|-J|-L|-l|-m|-O|-o|-p|-R|-S|-W";
const PYTHON_OPTIONS: &str = "-n|-p|--name|--from|--with|--python|--env-file|--project|--extra|--group";
const PACKAGE_OPTIONS: &str = "-p|-F|--package|--filter|--workspace|--prefix";

const WRAPPERS: &[Wrapper] = &[
    Wrapper { command: Pattern::new("sudo -E|--preserve-env"), starts_afresh: false, ..SUDO },
    SUDO,
    starts_shell("su|runuser", true),
    starts_shell("flock|script", false),
    Wrapper { line: "-S|--split-string", folder: "-C|--chdir", ..afresh("env -i|-u|--unset|--ignore-*", "-u|--unset") },
    Wrapper { line: "-S|--split-string", folder: "-C|--chdir", ..wraps("env", "") },
    wraps(
        "command|builtin|exec|nohup|setsid|busybox|unbuffer|chronic|caffeinate|fakeroot|cross-env|xvfb-run|noglob",
        "",
    ),
    wraps("nice|ionice|stdbuf|time|strace|ltrace|sshpass", "-n|-c|-i|-o|-e|-f|-p|--adjustment"),
    Wrapper { skips: 1, ..wraps("timeout|gtimeout|taskset|chroot|chrt|gosu", "-s|-k|--signal|--kill-after") },
    Wrapper { uses_shell: true, ..wraps("watch", "-n|--interval") },
    Wrapper { uses_shell: true, logs_in: true, skips: 1, ..afresh("ssh", SSH_OPTIONS) },
    transfer_session("sftp|ftp", ""),
    transfer_session("lftp|smbclient", "-c|-e|--command"),
    Wrapper { uses_shell: true, ..wraps("git submodule foreach", "") },
    Wrapper { uses_shell: true, ..wraps("tmux new|new-session|new-window|send-keys", "-s|-t|-n|-c") },
    Wrapper { uses_shell: true, ..afresh("heroku|railway run", "-a|-s|-e|--app|--service|--environment") },
    Wrapper { line: "-C|-c|--command", skips: usize::MAX, ..afresh("fly|flyctl|vagrant|gcloud .. ssh", "") },
    Wrapper { line: "--run|--command", skips: usize::MAX, ..wraps("nix-shell", "") },
    Wrapper { line: "-c|--call", ..wraps("npx|pnpx|bunx", PACKAGE_OPTIONS) },
    Wrapper { folder: "-C|--dir|--cwd", ..wraps("npm|pnpm|yarn|bun exec|dlx|x", PACKAGE_OPTIONS) },
    wraps("yarn workspace *", ""),
    Wrapper { folder: "-C|--dir|--cwd", ..wraps("pnpm|yarn", PACKAGE_OPTIONS) },
    wraps("uv|poetry|pipenv|pdm|hatch|rye|pipx|pixi|conda|mamba|micromamba run", PYTHON_OPTIONS),
    wraps("hookcell confine", "--grant"),
    wraps("screen", "-S|-c"),
    wraps("uvx", PYTHON_OPTIONS),
    wraps("bundle|asdf|rbenv|pyenv|composer exec", ""),
    wraps("doppler|op|infisical|dotenvx run", "-f|-p|-c|--env-file|--project|--config"),
    wraps("dotenv|env-cmd", "-e|-f|-c|-v"),
    Wrapper { skips: 1, ..wraps("direnv|aws-vault|mise exec", "") },
    Wrapper { skips: 1, ..afresh("kubectl|oc exec", "-n|-c|--namespace|--container|--context") },
    container("docker|podman|nerdctl|docker-compose exec", Place::Here),
    container("docker|podman|nerdctl compose|container exec", Place::Here),
    container("docker|podman|nerdctl|docker-compose run", Place::NewContainer),
    container("docker|podman|nerdctl compose|container run", Place::NewContainer),
];

pub fn launch(run: &Run, user_wrappers: &[String]) -> Option<Launch> {
    let users: Vec<_> = user_wrappers.iter().map(|command| wraps(command, "")).collect();
    let launch = |wrapper: &Wrapper| Some(wrapper.launch(wrapper.command.strip(&run.program, &run.args)?));
    users.iter().find_map(launch).or_else(|| WRAPPERS.iter().find_map(launch))
}

impl<'a> Wrapper<'a> {
    fn launch(&self, args: &'a [String]) -> Launch {
        let valued = [self.valued, self.line, self.folder];
        let mut options = Arguments::default();
        let mut rest = options.take_options(args, &valued).rest;
        for _ in 0..self.skips.min(args.len()) {
            // A lone `-`, as in `su - postgres`, is not the operand.
            let own = if rest.first().is_some_and(|first| first == "-") { 2 } else { 1 };
            rest = options.take_options(rest.get(own..).unwrap_or_default(), &valued).rest;
        }
        let is_assignment = |word: &&String| word.split_once('=').is_some_and(|(name, _)| is_name(name));
        let (environment, command) = rest.split_at(rest.iter().take_while(is_assignment).count());
        let inner = match options.values(self.line).last() {
            Some(line) => Inner::shell(Code::Given(line.into())),
            None if self.logs_in && rest.is_empty() => Inner::shell(Code::Input),
            None if self.uses_shell => Inner::shell(Code::Given(rest.join(" "))),
            None => Inner::Command(command.to_vec()),
        };
        let folder = options.values(self.folder).last().map(String::from);
        let given = options.values("-e|--env").filter(|_| self.starts_afresh).map(String::from);
        let environment = given.chain(environment.iter().cloned()).collect();
        Launch { inner, place: self.place, folder, environment, starts_afresh: self.starts_afresh }
    }
}
