//! The script and the files that it sources, which `hookcell build` writes into the built shell.

use std::path::Path;

const MARK: &[u8] = b"hookcell: the script goes here";
const ROOM_BYTES: usize = 1 << 20;

/// The mark is overwritten with each file's path and text, each ended by a zero byte. The script is first.
static ROOM: [u8; ROOM_BYTES] = {
    let mut room = [0; ROOM_BYTES];
    room.split_at_mut(MARK.len()).0.copy_from_slice(MARK);
    room
};

/// Each file's path and text.
pub fn files() -> Vec<(&'static Path, &'static str)> {
    // The compiler must not assume that the room still holds what it put there.
    let room: &[u8] = std::hint::black_box(&ROOM);
    let mut parts = room.split(|&byte| byte == 0).map_while(|part| str::from_utf8(part).ok());
    std::iter::from_fn(|| Some((Path::new(parts.next().filter(|path| !path.is_empty())?), parts.next()?))).collect()
}
