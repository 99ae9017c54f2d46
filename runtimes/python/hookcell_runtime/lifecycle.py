"""The steps of a plugin's life: its build, and the start and end of each call."""

import contextlib
import gc
import io
import json
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType

from wit_world.imports import program

from . import bundle, clock, concurrency, files, host, locks, modes, network, processes, variables, warm
from .bundle import BuildError, Plan

# The build's scratch folder, as the interpreter sees it.
SCRATCH = Path("/0")


@contextlib.contextmanager
def building() -> Iterator[Plan]:
    """Takes in the bundle, lets the entry point prepare itself, and readies the snapshot."""
    try:
        plan = Plan(**json.loads((SCRATCH / "plan.json").read_bytes()))
        bundle.load(plan, SCRATCH / "files")
        for module in (clock, files, host, locks, modes, network, processes, variables):
            module.install()
        host.replace(os, _exit=exit_now)
        warm.import_ahead(plan.files)
        concurrency.install()
        bundle.install(plan, host.report)
        yield plan
    except BaseException as error:  # noqa: BLE001
        shown = None if isinstance(error, SyntaxError) else own_frames(error)
        lines = [str(error)] if isinstance(error, BuildError) else traceback.format_exception(type(error), error, shown)
        (SCRATCH / "error").write_text("".join(lines), encoding="utf-8", errors="replace")
        raise SystemError from None
    flush()
    # The collector would otherwise touch, and so copy, every page of the snapshot.
    gc.collect()
    gc.freeze()


def start(cwd: str) -> None:
    """Does what the build could not know."""
    host.is_building = False
    os.chdir(cwd)
    variables.start()
    clock.start()


def exit_now(code: int) -> None:
    variables.finish()
    program.exit(code & 0xFF)


def flush() -> None:
    """Writes out what is buffered, as the interpreter does when it ends."""
    for stream in (*files.opened, sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()  # type: ignore[union-attr]


def own_frames(error: BaseException) -> TracebackType | None:
    """An error's traceback from the first frame that is the author's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename not in bundle.sources:
        frames = frames.tb_next
    return error.with_traceback(frames or error.__traceback__).__traceback__


def buffered(number: int, mode: str, errors: str) -> io.TextIOWrapper:
    raw = io.FileIO(number, mode, closefd=False)
    stream = io.BufferedReader(raw) if mode == "r" else io.BufferedWriter(raw, 1 << 13)
    return io.TextIOWrapper(stream, encoding="utf-8", errors=errors, newline="\n")


sys.stdin = sys.__stdin__ = buffered(0, "r", "strict")  # type: ignore[misc]
sys.stdout = sys.__stdout__ = buffered(1, "w", "strict")  # type: ignore[misc]
