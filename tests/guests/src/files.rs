//! Acts on files. The tests also run these natively, to learn what the right result is.

use std::ffi::{CString, c_char, c_int};
use std::fs::{self, File};
use std::io::{self, Read, Result, Seek, SeekFrom, Write};
use std::os::fd::AsRawFd;
use std::time::{Duration, UNIX_EPOCH};

// Rust has no stable way to these on WASI.
unsafe extern "C" {
    fn pread(fd: c_int, bytes: *mut u8, length: usize, offset: i64) -> isize;
    fn pwrite(fd: c_int, bytes: *const u8, length: usize, offset: i64) -> isize;
    fn utime(path: *const c_char, seconds: &[i64; 2]) -> c_int;
    fn stat(path: *const c_char, fields: &mut [u64; 32]) -> c_int;
}

/// The act's result, or the kind of its error, whose number and text differ between systems.
pub fn outcome(words: &[&str]) -> String {
    act(words).expect("no such act").unwrap_or_else(|error| format!("{:?}", error.kind()))
}

pub fn act(words: &[&str]) -> Option<Result<String>> {
    let done = match *words {
        ["read", path] => return Some(fs::read_to_string(path)),
        ["exists", path] => return Some(fs::exists(path).map(|exists| exists.to_string())),
        ["list", path] => return Some(list(path)),
        ["type", path] => return Some(fs::symlink_metadata(path).map(|metadata| type_of(metadata.file_type()).into())),
        ["modified", path] => return Some(modified(path)),
        ["same", a, b] => return Some(inode(a).and_then(|a| Ok((a == inode(b)?).to_string()))),
        ["read-link", path] => return Some(fs::read_link(path).map(|target| target.display().to_string())),
        ["open", path, mode, ref steps @ ..] => return Some(open(path, mode, steps)),
        ["write", path, text] => fs::write(path, text),
        ["append", path, text] => {
            File::options().append(true).create(true).open(path).and_then(|mut file| file.write_all(text.as_bytes()))
        }
        ["resize", path, size] => File::create(path).and_then(|file| file.set_len(number(size))),
        ["touch", path, seconds] => touch(path, number(seconds)),
        ["mkdir", path] => fs::create_dir_all(path),
        ["mkdir-one", path] => fs::create_dir(path),
        ["rmdir", path] => fs::remove_dir(path),
        ["remove", path] => fs::remove_file(path),
        ["remove-tree", path] => fs::remove_dir_all(path),
        ["rename", from, to] => fs::rename(from, to),
        ["hard-link", from, to] => fs::hard_link(from, to),
        #[expect(deprecated, reason = "the only way to make a link that is stable on WASI")]
        ["symlink", target, path] => fs::soft_link(target, path),
        _ => return None,
    };
    Some(done.map(|()| String::new()))
}

/// `mode` has letters for read, write, append, create, exclusive and truncate. The result is all that `steps` read.
fn open(path: &str, mode: &str, steps: &[&str]) -> Result<String> {
    let [read, write, append, create, exclusive, truncate] = ['r', 'w', 'a', 'c', 'x', 't'].map(|it| mode.contains(it));
    let mut options = File::options();
    options.read(read).write(write).append(append).create(create).create_new(exclusive).truncate(truncate);
    let (mut file, mut bytes) = (options.open(path)?, Vec::new());
    for step in steps {
        match step.split(':').collect::<Vec<_>>()[..] {
            ["read"] => _ = file.read_to_end(&mut bytes)?,
            ["write", text] => file.write_all(text.as_bytes())?,
            ["read-at", offset] => {
                let mut part = [0; 3];
                // SAFETY: the length is the buffer's.
                let count = check(unsafe { pread(file.as_raw_fd(), part.as_mut_ptr(), part.len(), number(offset)) })?;
                bytes.extend(&part[..count]);
            }
            // SAFETY: the length is the text's.
            ["write-at", offset, text] => unsafe {
                check(pwrite(file.as_raw_fd(), text.as_ptr(), text.len(), number(offset)))?;
            },
            ["seek", offset] => _ = file.seek(SeekFrom::Start(number(offset)))?,
            ["resize", size] => file.set_len(number(size))?,
            ["touch", seconds] => file.set_modified(UNIX_EPOCH + Duration::from_secs(number(seconds)))?,
            ["sync"] => file.sync_all()?,
            _ => panic!("no such step: {step}"),
        }
    }
    Ok(bytes.escape_ascii().to_string())
}

fn list(path: &str) -> Result<String> {
    let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = names.collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names.join(","))
}

fn type_of(kind: fs::FileType) -> &'static str {
    let known = [(kind.is_dir(), "folder"), (kind.is_file(), "file"), (kind.is_symlink(), "link")];
    known.into_iter().find_map(|(is, name)| is.then_some(name)).unwrap_or("other")
}

fn modified(path: &str) -> Result<String> {
    Ok(fs::metadata(path)?.modified()?.duration_since(UNIX_EPOCH).map_err(io::Error::other)?.as_secs().to_string())
}

fn touch(path: &str, seconds: i64) -> Result<()> {
    // SAFETY: a `utimbuf` is two times.
    check(unsafe { utime(CString::new(path)?.as_ptr(), &[seconds; 2]) } as isize).map(drop)
}

fn inode(path: &str) -> Result<u64> {
    let mut fields = [0; 32];
    // SAFETY: that is more room than any system's `stat` takes.
    check(unsafe { stat(CString::new(path)?.as_ptr(), &mut fields) } as isize).map(|_| fields[1])
}

fn check(returned: isize) -> Result<usize> {
    returned.try_into().map_err(|_| io::Error::last_os_error())
}

fn number<T: std::str::FromStr>(text: &str) -> T {
    text.parse().unwrap_or_else(|_| panic!("not a number: {text}"))
}
