//! What a plugin might try, good or bad, by name.

mod files;

use std::fs::{self, File};
use std::hint::black_box;
use std::io::Write;
use std::time::Duration;

use hookcell_sdk::Result;

/// One line: `ok`, or `error`, and then the detail.
pub fn report(result: Result<String>) -> String {
    result.map_or_else(|error| format!("error {error}"), |detail| format!("ok {detail}")).trim().replace('\n', "⏎")
}

pub fn act(words: &[&str]) -> Result<String> {
    if let Some(result) = files::act(words) {
        return Ok(result?);
    }
    match *words {
        ["env"] => return Ok(std::env::vars().map(|(name, value)| format!("{name}={value};")).collect()),
        ["outcome", ref act @ ..] => return Ok(files::outcome(act)),
        ["count", path] => return count(path),
        ["bind-udp", address] => drop(std::net::UdpSocket::bind(address)?),
        ["look-up", name] => drop(std::net::ToSocketAddrs::to_socket_addrs(name)?),
        ["connect", address] => drop(std::net::TcpStream::connect(address)?),
        ["sleep", milliseconds] => std::thread::sleep(Duration::from_millis(milliseconds.parse()?)),
        ["recurse"] => return Ok(recurse(0).to_string()),
        ["panic"] => panic!("the guest gave up"),
        [endless, ref rest @ ..] => return repeat(endless, rest.first().unwrap_or(&"")),
        [] => {}
    }
    Ok(String::new())
}

/// The acts that go on until something stops them.
fn repeat(act: &str, path: &str) -> Result<String> {
    let block = "x".repeat(1 << 16);
    for round in 0u64.. {
        match act {
            "spin" => _ = black_box(round),
            "hog" => std::mem::forget(black_box(vec![1u8; 1 << 20])),
            "flood-stdout" => _ = std::io::stdout().write_all(block.as_bytes()),
            "flood-stderr" => _ = std::io::stderr().write_all(block.as_bytes()),
            "hold-files" => std::mem::forget(File::open(path)?),
            "poll-file" => _ = fs::metadata(path),
            "fill-file" => File::options().append(true).create(true).open(path)?.write_all(block.as_bytes())?,
            "fill-folder" => drop(File::create(format!("{path}/{round}"))?),
            _ => break,
        }
    }
    Err(format!("no such act: {act}").into())
}

/// Reads, waits and writes, so that two calls at once would lose a count.
fn count(path: &str) -> Result<String> {
    let count = fs::read_to_string(path).map_or(Ok(0), |text| text.parse::<u32>())? + 1;
    std::thread::sleep(Duration::from_millis(2));
    fs::write(path, count.to_string())?;
    Ok(count.to_string())
}

fn recurse(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(recurse(depth + 1)) + 1 }
}
