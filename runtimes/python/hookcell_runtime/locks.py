"""`fcntl`. A `flock` is the system's own, so other hooks and native programs respect it."""

import errno
import os
import sys
import time
from types import ModuleType
from typing import Any

from componentize_py_types import Err
from wit_world.imports import posix

from . import host, modes

LOCK_SH, LOCK_EX, LOCK_NB, LOCK_UN = 1, 2, 4, 8
KINDS = {LOCK_SH: posix.Lock.SHARED, LOCK_EX: posix.Lock.EXCLUSIVE, LOCK_UN: posix.Lock.UNLOCKED}
RETRY_SECONDS = 0.005


def install() -> None:
    fcntl = sys.modules["fcntl"] = ModuleType("fcntl")
    vars(fcntl).update(flock=flock, LOCK_SH=LOCK_SH, LOCK_EX=LOCK_EX, LOCK_NB=LOCK_NB, LOCK_UN=LOCK_UN)
    vars(fcntl).update({name: host.refusing(f"`fcntl.{name}`") for name in ("fcntl", "ioctl", "lockf")})


def flock(file: Any, operation: int, /) -> None:
    """The lock lasts until `LOCK_UN` or the end of the call, even if the file is closed before."""
    path = modes.paths.get(file if isinstance(file, int) else file.fileno())
    if path is None:
        host.unsupported("`fcntl.flock` on a file that was not opened by its path")
    try:
        while not posix.try_lock(path, KINDS[operation & ~LOCK_NB]):
            if operation & LOCK_NB:
                raise BlockingIOError(errno.EWOULDBLOCK, os.strerror(errno.EWOULDBLOCK))
            time.sleep(RETRY_SECONDS)
    except Err as error:
        host.unsupported(f"`fcntl.flock` on {path} ({error.value.value})")
