"""`os.environ`, which holds only what is granted. The host hears of each name that a script looks for in vain."""

import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from wit_world.imports import posix

from . import bundle, host

# These ask about the terminal, which a hook does not have natively either.
TERMINAL_MODULES = {"_colorize", "shutil"}
# These modules lie on the stack between the code that reads a variable and this module.
PLUMBING_MODULES = {"os", "collections.abc", "_collections_abc", __name__}

_get, _iterate = type(os.environ).__getitem__, type(os.environ).__iter__
# What the call started with. It stays undecoded, as most calls never need it.
_given: dict[bytes, bytes] = {}
# Whether the script has gone through all variables, and not so as to hand them to a program.
_was_listed = False


def install() -> None:
    environ: Any = type(os.environ)
    environ.__getitem__, environ.__iter__ = get_or_report, noting_listing(_iterate)
    environ.copy = lambda self: Copy(content_of(self))


def start() -> None:
    _given.update(vars(os.environ)["_data"])


def finish() -> None:
    if _was_listed:
        host.report("the list of all variables, which has only the granted ones")


def content_of(environ: Any) -> dict[Any, Any]:
    return {name: _get(environ, name) for name in _iterate(environ)}


def get_or_report(environ: Any, name: Any) -> Any:
    try:
        return _get(environ, name)
    except KeyError:
        report_miss(name)
        raise


def noting_listing(original: Callable[[Any], Any]) -> Any:
    def note_and_list(variables: Any) -> Any:
        global _was_listed
        if not _was_listed and not host.is_building:
            _was_listed = bundle.is_authors(depth_of_caller())
        return original(variables)

    return note_and_list


class Copy(dict[Any, Any]):
    """What `os.environ.copy()` gives: a dictionary whose misses are reported too."""

    __iter__, keys, items = map(noting_listing, (dict.__iter__, dict.keys, dict.items))

    def __missing__(self, name: Any) -> Any:
        report_miss(name)
        raise KeyError(name)

    def __contains__(self, name: object) -> bool:
        is_there = super().__contains__(name)
        if not is_there:
            report_miss(name)
        return is_there

    def get(self, name: Any, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


def depth_of_caller() -> int:
    """How many frames above this function's caller the code is that looked at the variables."""
    depth, frame = 0, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__") in PLUMBING_MODULES:
        depth, frame = depth + 1, frame.f_back
    return depth


def report_miss(name: Any) -> None:
    if host.is_building or not isinstance(name, str | bytes):
        return
    if sys._getframe(depth_of_caller()).f_globals.get("__name__") not in TERMINAL_MODULES:
        posix.missed_variable(os.fsencode(name).decode(errors="replace"))


def has_changed(name: str) -> bool:
    return bool(vars(os.environ)["_data"].get(name.encode()) != _given.get(name.encode()))


def for_program(chosen: Mapping[Any, Any] | None) -> list[tuple[str, str | None]]:
    """The variables that a program would natively get, and with no value those that it would lose."""
    global _was_listed
    source = content_of(os.environ) if chosen is None else chosen
    wanted = {os.fsdecode(name): os.fsdecode(value) for name, value in source.items()}
    if chosen is not None:
        _was_listed = False
    lost = [(name, None) for name in map(os.fsdecode, _given) if name not in wanted]
    return [*wanted.items(), *lost]
