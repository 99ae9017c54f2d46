"""Keeps the interpreter's own looks at the disk from counting as accesses that the sandbox refused."""

import builtins
import errno
import functools
import gettext
import importlib.util
import io
import linecache
import mimetypes
import os
import posixpath
import stat
import sys
import tempfile
import weakref
from collections.abc import Callable
from typing import IO, Any

from wit_world.imports import context

from . import bundle, host

# What may still hold unwritten text when the program ends.
opened: weakref.WeakSet[IO[Any]] = weakref.WeakSet()
_open, _realpath = open, posixpath.realpath
_STREAMS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}


def install() -> None:
    host.replace(builtins, open=open_and_track)
    vars(io)["open"] = open
    host.replace(os, stat=knowing_bundle(os.stat), lstat=knowing_bundle(os.lstat))
    vars(posixpath)["realpath"] = realpath
    vars(linecache)["updatecache"] = source_lines
    vars(gettext)["find"] = lambda *_, all=False, **__: [] if all else None
    mimetypes.knownfiles = []
    tempfile.tempdir = "/tmp"
    sys.addaudithook(skip_unnamed_source)


def open_and_track(file: Any, mode: str = "r", *more: Any, **options: Any) -> IO[Any]:
    if isinstance(file, str) and file in _STREAMS:
        file, options["closefd"] = _STREAMS[file], False
    stream = _open(file, mode, *more, **options)
    if stream.writable():
        opened.add(stream)
    return stream


def knowing_bundle(original: Callable[..., os.stat_result]) -> Callable[..., os.stat_result]:
    """A script needs no grant to see that it and its folders exist, as `Path(__file__).resolve()` does."""

    @functools.wraps(original)
    def look(path: Any, **options: Any) -> os.stat_result:
        if isinstance(path, str | os.PathLike) and options.get("dir_fd") is None:
            name = posixpath.normpath(path)
            if name in bundle.sources:
                return os.stat_result((stat.S_IFREG | 0o755, 0, 0, 1, 0, 0, len(bundle.sources[name]), 0, 0, 0))
            if name in bundle.folders:
                return os.stat_result((stat.S_IFDIR | 0o755, hash(name), 0, 1, 0, 0, 0, 0, 0, 0))
        return original(path, **options)

    return look


def realpath(path: Any, *, strict: Any = False) -> Any:
    """The host resolves a path that the event names, with no grant."""
    name = os.fspath(path)
    is_plain = isinstance(name, str) and name.startswith("/") and name.isprintable()
    named = is_plain and not strict and not host.is_building and context.real_path(name)
    return named or _realpath(name, strict=strict)


def source_lines(path: str, module_globals: Any = None) -> list[str]:
    """The lines that a traceback or a warning shows."""
    lines = importlib.util.decode_source(bundle.source_of(path) or b"").splitlines(keepends=True)
    linecache.cache[path] = (0, None, lines, path)
    return lines


def skip_unnamed_source(event: str, arguments: tuple[Any, ...]) -> None:
    """To quote a syntax error, the parser tries to open even the source that is named `<unknown>`."""
    if event == "open" and arguments[0] in ("<unknown>", "<string>"):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), arguments[0])
