"""A file's mode, owner and identity, which WASI leaves out and the host knows."""

import functools
import os
import posixpath
from collections.abc import Callable, Iterator
from typing import Any, Self

from wit_world.imports import posix

from . import bundle, host

PERMISSION_BITS = 0o7777

# The path that each descriptor was last opened by.
paths: dict[int, str] = {}
_stat, _fstat, _access, _open, _scandir = os.stat, os.fstat, os.access, os.open, os.scandir


def install() -> None:
    host.replace(os, stat=stat, lstat=functools.partial(stat, follow_symlinks=False), fstat=fstat)
    host.replace(os, access=access, open=open_and_note, scandir=scandir)


def absolute(path: Any, dir_fd: int | None = None) -> str:
    """Not normalised, as `..` after a link leads elsewhere."""
    return posixpath.join(os.getcwd() if dir_fd is None else paths.get(dir_fd, ""), os.fsdecode(path))


def facts_of(path: str, follow: bool) -> posix.FileFacts | None:
    if host.is_building or not path.startswith("/"):
        return None
    return posix.facts_of(path.encode(errors="replace").decode(), follow)


def completed(found: os.stat_result, facts: posix.FileFacts | None) -> os.stat_result:
    if facts is None:
        return found
    # Only the pickled form of a result gives both its tuple and the fields that have just a name.
    reduced: Any = found.__reduce__()
    (kind, _, device, links, _, _, *size_and_times), named = reduced[1]
    fields = (
        kind & ~PERMISSION_BITS | facts.mode,
        facts.inode,
        device,
        links,
        facts.owner,
        facts.group,
        *size_and_times,
    )
    return os.stat_result(fields, named)


def stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    if isinstance(path, int):
        return fstat(path)
    name = absolute(path, dir_fd)
    facts = facts_of(name, follow_symlinks)
    if facts is None and (bundled := bundle.stat_of(posixpath.normpath(name))):
        return bundled
    return completed(_stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks), facts)


def fstat(fd: int) -> os.stat_result:
    found, facts = _fstat(fd), facts_of(paths.get(fd, ""), True)
    # The path may lead to another file by now.
    return completed(found, facts if facts and facts.inode == found.st_ino else None)


def access(path: Any, mode: int, *, dir_fd: int | None = None, follow_symlinks: bool = True, **_: Any) -> bool:
    facts = facts_of(absolute(path, dir_fd), follow_symlinks)
    return _access(path, mode, dir_fd=dir_fd) if facts is None else facts.usable & mode == mode


def open_and_note(path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> int:
    fd = _open(path, flags, mode, dir_fd=dir_fd)
    paths[fd] = absolute(path, dir_fd)
    return fd


def scandir(path: Any = None) -> Any:
    """The library asks its entries only for their kind, so it is spared the wrapping."""
    return Listing(_scandir(path)) if bundle.is_authors(1) and not isinstance(path, int) else _scandir(path)


class Entry:
    """An `os.DirEntry` whose `stat` is complete."""

    def __init__(self, entry: os.DirEntry[Any]) -> None:
        self._entry = entry

    def __getattr__(self, name: str) -> Any:
        return getattr(self._entry, name)

    def __fspath__(self) -> Any:
        return self._entry.path

    def __repr__(self) -> str:
        return repr(self._entry)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return stat(self._entry.path, follow_symlinks=follow_symlinks)


class Listing(Iterator[Entry]):
    def __init__(self, entries: Any) -> None:
        self._entries = entries
        self.close: Callable[[], None] = entries.close

    def __next__(self) -> Entry:
        return Entry(next(self._entries))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
