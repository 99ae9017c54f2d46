//! The folders that programs share on a Unix machine: the system, toolchains, caches and temporary folders.

use std::env;
use std::path::{Path, PathBuf};

use crate::platform::linux_or_macos;
use crate::store::files::{self, real_path};

/// What the system's packages install. No dotfile leads here, and none of it is private.
pub const SYSTEM: &[&str] = linux_or_macos(
    &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/gnu/store", "/snap", "/etc/ld.so.cache"],
    &["/usr", "/bin", "/sbin", "/System", "/Library/Developer", "/Applications/Xcode.app", "/nix/store"],
);

/// More that every program may read, apart from the secrets in it.
pub const SYSTEM_SETTINGS: &[&str] = linux_or_macos(
    &["/etc", "/opt", "/home/linuxbrew", "/run/systemd/resolve", "/run/resolvconf", "/var/cache/fontconfig"],
    &["/private/etc", "/opt", "/Library", "/private/var/db/timezone", "/private/var/select"],
);

/// Where version managers install, in the home folder.
const TOOLCHAINS: &str = ".pyenv .rbenv .nodenv .asdf .tool-versions .nvm .volta .fnm .bun .deno .rustup .sdkman \
    .rye .local/pipx .local/share/pipx .local/share/uv .local/share/mise .config/mise .local/share/fnm .local/share/pnpm";

/// The parts of an installation prefix that a program loads.
const PREFIX_PARTS: [&str; 7] = ["bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg"];

/// What tools make again if it is lost, in the home folder.
const CACHES: &str = ".cache .npm .bun/install/cache Library/Caches \
    .cargo/.package-cache .cargo/.package-cache-mutate .cargo/.global-cache \
    .local/share/uv/tools/.lock .local/share/uv/tools/.gitignore .local/share/uv/python/.lock";

/// The folders in which package managers and build tools keep hard links.
const PACKAGE_FOLDERS: [&str; 7] = ["node_modules", "site-packages", ".git", "target", ".cache", ".npm", ".bun"];

pub fn caches(home: &Path) -> impl Iterator<Item = PathBuf> {
    CACHES.split_whitespace().map(|folder| home.join(folder))
}

pub fn temporary_folders(home: &Path) -> Vec<PathBuf> {
    let mut folders: Vec<_> = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from).into();
    // A project may be able to set the variable, and must not reach the user's files by it.
    let is_temporary = |folder: &PathBuf| {
        let own_part = folder.strip_prefix(home).unwrap_or(folder).to_string_lossy().to_lowercase();
        folder.is_absolute() && ["tmp", "temp", "/var/folders/", "/run/user/"].iter().any(|it| own_part.contains(it))
    };
    folders.extend(env::var_os("TMPDIR").map(|folder| real_path(folder.as_ref())).filter(is_temporary));
    folders
}

/// What `program` and the programs on its `search_path` are installed with, and `program`'s own settings.
pub fn toolchain(program: &Path, search_path: &[PathBuf], home: &Path) -> Vec<PathBuf> {
    let mut places: Vec<_> = TOOLCHAINS.split_whitespace().map(|folder| home.join(folder)).collect();
    let real = real_path(program);
    let interpreter = interpreter_of(&real);
    let files = [Some(program), Some(&real), interpreter.as_deref()];
    for folder in files.iter().flatten().filter_map(|file| file.parent()).chain(search_path.iter().map(|it| &**it)) {
        places.extend(installation_around(folder, home));
    }
    places.extend(search_path.iter().filter(|folder| !home.starts_with(folder)).cloned());
    places.extend(settings_of(program, home));
    places.push(real);
    places
}

/// The folders that belong with a folder of programs.
fn installation_around(folder: &Path, home: &Path) -> Vec<PathBuf> {
    if let Some(packages) = folder.ancestors().filter(|above| above.ends_with("node_modules")).last() {
        return vec![packages.into()];
    }
    let is_system = SYSTEM.iter().any(|system| folder.starts_with(system));
    let Some(prefix) = folder.parent().filter(|_| folder.ends_with("bin") && !is_system) else { return Vec::new() };
    let mut parts: Vec<_> = PREFIX_PARTS.iter().map(|part| prefix.join(part)).collect();
    // Here `share` holds what every application keeps for the user.
    parts.retain(|part| *part != home.join(".local/share") && *part != home.join("share"));
    // A virtual environment borrows the library of the interpreter that it links to.
    let interpreter = real_path(&folder.join("python3"));
    if let Some(base) = interpreter.parent().filter(|base| *base != real_path(folder)).and_then(Path::parent) {
        parts.push(base.join("lib"));
    }
    parts
}

fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let text = files::read(script, 1 << 20).ok()?;
    let line = text.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    str::from_utf8(line).ok()?.split_whitespace().next().map(PathBuf::from)
}

fn settings_of(program: &Path, home: &Path) -> Vec<PathBuf> {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let dotfiles = match &*name {
        "git" => [".gitconfig", ".gitignore", ".gitignore_global", ".gitattributes"].map(String::from).into(),
        // A shell's start-up files are where people export their tokens.
        shell if shell.ends_with("sh") => return Vec::new(),
        _ => vec![format!(".{name}rc")],
    };
    dotfiles.iter().chain([&format!(".config/{name}")]).map(|file| home.join(file)).collect()
}

/// The files of `program`'s settings in the folders above the project, where linters look if the project has none.
pub fn settings_above(program: &Path, root: &Path) -> Vec<PathBuf> {
    let name = program.file_name().unwrap_or_default().to_string_lossy();
    let names: &[&str] = match &*name {
        "ruff" => &["ruff.toml", ".ruff.toml", "pyproject.toml"],
        "shellcheck" => &[".shellcheckrc", "shellcheckrc"],
        _ => &[],
    };
    let files = root.ancestors().skip(1).flat_map(|folder| names.iter().map(|name| folder.join(name)));
    // A link could lead to any file, and a folder above the project may be open to others.
    files.filter(|file| file.symlink_metadata().is_ok_and(|it| it.is_file())).collect()
}

/// Whether a file here with several hard links is taken for a package's, and not for a secret under another name.
pub fn holds_packages(path: &Path, home: &Path) -> bool {
    let is_condas = |folder: &Path| {
        PREFIX_PARTS.iter().any(|part| folder.ends_with(part)) && folder.with_file_name("conda-meta").exists()
    };
    let is_bare_repositorys = |folder: &Path| folder.ends_with("objects") && folder.with_file_name("HEAD").is_file();
    SYSTEM.iter().chain(&["/opt"]).any(|system| path.starts_with(system))
        || path.strip_prefix(home).unwrap_or(path).iter().any(|name| PACKAGE_FOLDERS.iter().any(|it| name == *it))
        || TOOLCHAINS.split_whitespace().any(|folder| path.starts_with(home.join(folder)))
        || path.ancestors().any(|folder| is_condas(folder) || is_bare_repositorys(folder))
}
