"""This session's transcript, under the `transcript` grant. One that does not exist yet is empty."""

from collections.abc import Iterator

from ._host import Failed, call

_CHUNK_BYTES = 64 << 10


def size() -> int:
    return int(call("transcript", "size"))


def read(offset: int, length: int) -> bytes:
    """Up to `length` bytes from `offset`; fewer at the end of the file, or past the hook's `limits.output`."""
    return bytes(call("transcript", "read", offset, length))


def lines_from_end() -> Iterator[str]:
    """The lines that are not blank, newest first. Each is a JSON object, though the newest may be half written."""
    unread, rest = size(), b""
    while unread:
        length = min(unread, max(_CHUNK_BYTES, len(rest)))
        unread -= length
        lines = b"".join([*_pieces(unread, unread + length), rest]).split(b"\n")
        rest = lines.pop(0) if unread else b""
        yield from (line.strip().decode(errors="replace") for line in reversed(lines) if line.strip())


def _pieces(start: int, end: int) -> Iterator[bytes]:
    while start < end:
        if not (piece := read(start, end - start)):
            raise Failed("the transcript got shorter while it was read")
        start += len(piece)
        yield piece
