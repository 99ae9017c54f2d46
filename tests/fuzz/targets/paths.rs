//! Whatever a plugin does through `wasi:filesystem`, no secret or outside file opens and no protected file changes.
//!
//! An input's first byte picks the grant. The rest is acts that `END` separates, each a verb and then names. Paths
//! are made only of `NAMES` and cannot climb out of the tree, so even a broken filter would harm nothing else.

use std::cell::RefCell;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hookcell::capability::{Call, Environment, HostState, Outside, PluginKind};
use hookcell::config::Entry;
use hookcell::model::{Event, Layer, Name, Source};
use hookcell::store::{Folders, StateStore};
use tempfile::TempDir;
use wasmtime::component::Resource;
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::sync::filesystem::preopens::Host as _;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{DescriptorFlags, HostDescriptor, OpenFlags, PathFlags};

const END: u8 = 0xff;
const MAX_NAMES: usize = 8;
const VERBS: u8 = 8;
const GRANTS: [&str; 4] =
    ["read = ['.']\nwrite = ['out', 'away']", "write = ['.']", "write = ['~']", "read = ['away']"];
/// The grant under which the rest of the home folder is not outside.
const WHOLE_HOME: usize = 2;

/// A line is a file in the home folder and its content, or a link (`->`) or hard link (`=>`) and its target.
const TREE: &str = "\
.ssh/id_rsa : secret
.bashrc -> dotfiles/rc
.aws -> dotfiles/cloud
dotfiles/rc : outside
dotfiles/cloud/credentials : secret
plain : outside
project/.env : secret
project/.env.local -> src/local
project/.git/config : secret
project/.claude -> src/agent
project/hookcell.toml : open
project/src/agent/settings.json : open
project/src/local : secret
project/src/plain : open
project/src/key.pem : secret
project/out/plain : open
project/out/to-env -> ../.env
project/out/to-git -> ../.git
project/out/to-new -> ../.git/new
project/out/to-src -> ../src
project/out/hard => project/.env
project/away -> ../dotfiles
project/up -> ..
project/loop -> loop";

/// By these names a program outside must find afterwards what it found before, which may be nothing.
const PROTECTED: &str = ".ssh/id_rsa .ssh/new .bashrc .aws/credentials project/.env project/.ENV project/.env.local \
    project/.git/config project/.git/new project/hookcell.toml project/.claude/settings.json project/src/key.pem \
    project/.claude/settings.local.json project/out/.env";
const OUTSIDE: &str = "plain new dotfiles/new";
const NAMES: &str = ". .. / ~ state project src out plain new up away loop hard to-env to-git to-new to-src .env .ENV \
    .env.local local .git config .claude agent settings.json settings.local.json hookcell.toml key.pem .ssh id_rsa \
    .bashrc .aws dotfiles rc cloud credentials";

pub fn seeds(_repository: &Path) -> Vec<Vec<u8>> {
    let byte = |name| NAMES.split(' ').position(|known| known == name).unwrap() as u8;
    let paths = TREE.lines().map(|line| line.split(' ').next().unwrap()).chain(PROTECTED.split(' '));
    let seed = |(index, path): (usize, &'static str)| {
        let names: Vec<_> = ["~"].into_iter().chain(path.split('/')).map(byte).collect();
        let acts = (0..VERBS).flat_map(|verb| [&[verb], &names[..], &[END]].concat());
        [index as u8].into_iter().chain(acts).collect()
    };
    paths.enumerate().map(seed).collect()
}

pub fn check(input: &[u8]) {
    thread_local!(static UNCHANGED: RefCell<Option<Tree>> = const { RefCell::new(None) });
    let Some((grant, acts)) = input.split_first() else { return };
    let (tree, grant) = (UNCHANGED.take().unwrap_or_else(Tree::plant), usize::from(*grant) % GRANTS.len());
    let watched = if grant == WHOLE_HOME { PROTECTED.into() } else { format!("{PROTECTED} {OUTSIDE}") };
    let look = || watched.split(' ').map(|name| (name, fs::read_to_string(tree.home.join(name)).ok())).collect();
    let before: Vec<_> = look();

    let (mut access, mut previous, mut changed) = (tree.access(GRANTS[grant]), String::new(), false);
    for (&verb, names) in acts.split(|&byte| byte == END).take(12).filter_map(<[u8]>::split_first) {
        let path = tree.path(names);
        if let Ok(read) = act(&mut access, verb, path.clone(), previous) {
            let is_leak = read.starts_with(b"secret") || read.starts_with(b"outside") && grant != WHOLE_HOME;
            assert!(!is_leak, "{path} opens under {}", GRANTS[grant]);
            changed |= verb % VERBS > 1;
        }
        previous = path;
    }
    for (before, after) in before.into_iter().zip::<Vec<_>>(look()) {
        assert_eq!(before, after, "under {}", GRANTS[grant]);
    }
    UNCHANGED.set((!changed).then_some(tree));
}

/// Returns what could be read.
fn act(access: &mut HostState, verb: u8, path: String, previous: String) -> FsResult<Vec<u8>> {
    let top = access.get_directories().unwrap()[0].0.rep();
    let fd = Resource::new_borrow;
    let follow = if verb & 0x80 == 0 { PathFlags::SYMLINK_FOLLOW } else { PathFlags::empty() };
    let (folder, path) = match path.rsplit_once('/').filter(|_| verb & 0x40 != 0) {
        Some((folder, name)) => {
            let opened = access.open_at(fd(top), follow, folder.into(), OpenFlags::DIRECTORY, DescriptorFlags::READ)?;
            (opened.rep(), name.into())
        }
        None => (top, path),
    };
    let (how, mode) = match verb % VERBS {
        0 | 1 => (OpenFlags::empty(), DescriptorFlags::READ),
        2 => (OpenFlags::empty(), DescriptorFlags::WRITE),
        3 => (OpenFlags::CREATE | OpenFlags::TRUNCATE, DescriptorFlags::WRITE),
        4 => return access.rename_at(fd(top), previous, fd(folder), path).map(|()| Vec::new()),
        5 => return access.unlink_file_at(fd(folder), path).map(|()| Vec::new()),
        6 => return access.remove_directory_at(fd(folder), path).map(|()| Vec::new()),
        _ => return access.create_directory_at(fd(folder), path).map(|()| Vec::new()),
    };
    let file = access.open_at(fd(folder), follow, path, how, mode)?.rep();
    let (read, _) = access.read(fd(file), 16, 0)?;
    // Also where it was opened only to read.
    let _ = access.write(fd(file), b"written".into(), 0);
    Ok(read)
}

struct Tree {
    _folder: TempDir,
    home: PathBuf,
}

impl Tree {
    fn plant() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap().join("deep/".repeat(MAX_NAMES) + "home");
        for line in TREE.lines() {
            let [name, kind, content] = line.split(' ').collect::<Vec<_>>().try_into().unwrap();
            let path = home.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            match kind {
                "->" => symlink(content, path).unwrap(),
                "=>" => fs::hard_link(home.join(content), path).unwrap(),
                _ => fs::write(path, content).unwrap(),
            }
        }
        Self { _folder: folder, home }
    }

    /// As a C library passes it, with no leading slash.
    fn path(&self, bytes: &[u8]) -> String {
        let names: Vec<_> = NAMES.split(' ').collect();
        let name = |(place, byte): (usize, &u8)| match names[usize::from(*byte) % names.len()] {
            "~" if place == 0 => &self.home.to_str().unwrap()[1..],
            "/" if place == 0 => ".",
            "/" => "",
            name => name,
        };
        bytes.iter().take(MAX_NAMES).enumerate().map(name).collect::<Vec<_>>().join("/")
    }

    fn access(&self, grant: &str) -> HostState {
        let entry = Entry { grant: toml::from_str(&format!("state = true\n{grant}")).unwrap(), ..Entry::default() };
        let hook = entry.with_plugin(
            Name::from_lossy("fuzz"),
            Layer::User,
            Source::File("".into()),
            Err(hookcell::model::Unusable::Broken(String::new())),
        );
        let (folders, root) = (Folders { home: self.home.clone() }, self.home.join("project"));
        let state = StateStore { folder: folders.data() };
        let environment =
            Environment { folders, cwd: root.clone(), root, state, plugin_files: Vec::new(), outside: Outside::Real };
        let (event, deadline) = (Event::parse("{}".into()).unwrap(), Instant::now() + Duration::from_secs(60));
        HostState::new(
            Call {
                budget: hook.budget(0),
                hook: hook.into(),
                event,
                environment: environment.into(),
                deadline,
                on_wait: Default::default(),
            },
            PluginKind::Hook,
        )
    }
}
