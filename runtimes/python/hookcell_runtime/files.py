"""Keeps the interpreter's own looks at the disk from counting as accesses that the sandbox refused."""

import builtins
import errno
import gettext
import importlib.util
import io
import linecache
import mimetypes
import os
import posixpath
import sys
import tempfile
import weakref
from typing import IO, Any

from wit_world.imports import context

from . import bundle, host, modes

# What may still hold unwritten text when the program ends.
opened: weakref.WeakSet[IO[Any]] = weakref.WeakSet()
_open, _realpath = open, posixpath.realpath
_STREAMS = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}


def install() -> None:
    host.replace(builtins, open=open_and_track)
    vars(io)["open"] = open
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
    if not isinstance(file, int) and not options.get("opener"):
        modes.paths[stream.fileno()] = modes.absolute(file)
    if stream.writable():
        opened.add(stream)
    return stream


def realpath(path: Any, *, strict: Any = False) -> Any:
    """The host resolves a path that the event names, with no grant."""
    name = os.fspath(path)
    is_plain = isinstance(name, str) and name.startswith("/") and name.isprintable()
    if is_plain and not strict and not host.is_building and (real := context.real_path(name)):
        return real
    return _realpath(name, strict=strict)


def source_lines(path: str, module_globals: Any = None) -> list[str]:
    """The lines that a traceback or a warning shows."""
    lines = importlib.util.decode_source(bundle.source_of(path) or b"").splitlines(keepends=True)
    linecache.cache[path] = (0, None, lines, path)
    return lines


def skip_unnamed_source(event: str, arguments: tuple[Any, ...]) -> None:
    """To quote a syntax error, the parser tries to open even the source that is named `<unknown>`."""
    if event == "open" and arguments[0] in ("<unknown>", "<string>"):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), arguments[0])
