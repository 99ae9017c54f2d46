"""The parts of a POSIX system that WASI lacks. Each does what a hook needs of it, or reports itself unsupported."""

import errno
import os
import platform
import shutil
import signal
import sys
import sysconfig
import traceback
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from wit_world.imports import program

from . import bundle

MISSING_FROM_OS = [
    "chown",
    "execl",
    "execlp",
    "execv",
    "execve",
    "execvp",
    "fork",
    "getegid",
    "geteuid",
    "getgid",
    "getloadavg",
    "getlogin",
    "getpgid",
    "getpgrp",
    "getppid",
    "getuid",
    "kill",
    "killpg",
    "mkfifo",
    "nice",
    "pipe",
    "setsid",
    "statvfs",
    "ttyname",
    "wait",
    "waitpid",
]

# The host cannot be called from the build.
is_building = True


def report(feature: str) -> None:
    if not is_building:
        program.unsupported(feature)


def unsupported(feature: str) -> NoReturn:
    report(feature)
    raise OSError(errno.ENOTSUP, f"the sandbox does not support {feature}")


def refusing(feature: str) -> Callable[..., NoReturn]:
    return lambda *_, **__: unsupported(feature)


def replace(module: ModuleType, **functions: Callable[..., Any]) -> None:
    """Like the built-ins that they stand for, these do not become methods of a class that keeps them."""
    vars(module).update({name: staticmethod(function) for name, function in functions.items()})


def ignore(*_: Any, **__: Any) -> int:
    return 0


def install() -> None:
    replace(os, __getattr__=missing_from_os)
    vars(shutil)["disk_usage"] = refusing("`shutil.disk_usage`")
    # A file's mode is the host's to set.
    replace(os, chmod=ignore, fchmod=ignore, umask=ignore)
    # The hook's own time limit does what an alarm would.
    replace(signal, signal=ignore, alarm=ignore, setitimer=ignore)
    for name, number in {"ITIMER_REAL": 0, "SIGHUP": 1, "SIGKILL": 9, "SIGPIPE": 13, "SIGALRM": 14}.items():
        vars(signal).setdefault(name, number)
    vars(sys).update(excepthook=traceback.print_exception, executable="python3", dont_write_bytecode=True)


def missing_from_os(name: str) -> Any:
    if name in MISSING_FROM_OS and bundle.is_authors(1):
        return refusing(f"`os.{name}`")
    raise AttributeError(f"module 'os' has no attribute {name!r}")


def pose_as(system: str) -> None:
    """Scripts choose what to do by the platform, and would do nothing on one that they do not know."""
    sysconfig.get_config_vars()
    vars(sys)["platform"] = system
    vars(platform)["system"] = system.capitalize
