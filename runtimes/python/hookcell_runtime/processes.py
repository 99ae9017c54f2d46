"""`subprocess`, `os.system` and `shutil.which`, through the `exec` grant.

The host runs a program to its end, so one runs here as soon as all of its input is known.
"""

import errno
import io
import os
import shutil
import subprocess
import sys
from types import GenericAlias
from typing import IO, Any, Self

from componentize_py_types import Err
from wit_world.imports import event, types
from wit_world.imports import exec as host_exec

from . import host, variables


def install() -> None:
    vars(subprocess)["Popen"] = Popen
    host.replace(os, system=system, popen=popen)
    vars(shutil)["which"] = which


def system(command: Any) -> int:
    """Returns a wait status, which has the exit code in its second byte."""
    return subprocess.call(command, shell=True) << 8


def popen(cmd: str, mode: str = "r", buffering: int = -1) -> Any:
    if mode != "r":
        host.unsupported("`os.popen` for writing")
    return Popen(cmd, shell=True, text=True, stdout=subprocess.PIPE).stdout


def which(cmd: Any, mode: Any = None, path: Any = None) -> str | None:
    """Gives the name and not the path, as that is what a grant matches."""
    if path is not None or variables.has_changed("PATH"):
        host.unsupported("`shutil.which` with a search path of the script's own")
    name = os.fsdecode(cmd)
    return name if host_exec.installed(os.path.abspath(name) if "/" in name else name) else None


class Input(io.BytesIO):
    """A pipe to the program, whose content outlasts its closing."""

    def close(self) -> None:
        pass


class Popen:
    __class_getitem__: Any = classmethod(GenericAlias)
    pid = 0

    def __init__(self, args: Any, bufsize: int = -1, *, shell: bool = False, cwd: Any = None, **options: Any) -> None:
        self.args = args
        self.returncode: int | None = None
        self._options = options
        words = [os.fsdecode(word) for word in ([args] if isinstance(args, str | bytes | os.PathLike) else args)]
        self._program = words[0]
        if options.get("executable"):
            words = [os.fsdecode(options["executable"]), *(["-c", *words] if shell else words[1:])]
        elif shell and len(words) > 1:
            words = ["sh", "-c", *words]
        is_line = shell and len(words) == 1
        self._command = host_exec.Command_Line(words[0]) if is_line else host_exec.Command_Words(words)
        # The program may run later, and starts as things stand now.
        self._folder = os.fsdecode(os.path.abspath(cwd or "."))
        self._variables = variables.for_program(options.get("env"))
        self._pipes: dict[str, IO[Any] | None] = {}
        self.stdin = self._stream(Input()) if options.get("stdin") == subprocess.PIPE else None
        if not self.stdin:
            self.wait()

    def _stream(self, pipe: io.BytesIO) -> IO[Any]:
        option = self._options.get
        if any(map(option, ("text", "universal_newlines", "encoding", "errors"))):
            return io.TextIOWrapper(pipe, option("encoding") or "utf-8", option("errors"), write_through=True)
        return pipe

    def _input(self) -> bytes:
        source = self.stdin or self._options.get("stdin")
        if source is None:
            # The program inherits stdin, and so gets the event if the script has left it unread.
            inherited: Any = sys.__stdin__
            return event.json().encode() if not inherited.closed and inherited.buffer.peek(1) else b""
        source = getattr(source, "buffer", source)
        if isinstance(source, Input):
            return source.getvalue()
        return source.read() if hasattr(source, "read") else b""

    def _run(self) -> Any:
        try:
            return host_exec.launch(self._command, host_exec.Options(self._input(), self._folder, self._variables))
        except Err as error:
            # The host has recorded whatever would have run natively.
            if isinstance(error.value, types.Error_Refused):
                raise PermissionError(errno.EACCES, error.value.value) from None
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), self._program) from None

    def _deliver(self, name: str, data: bytes) -> None:
        target = self._options.get(name)
        self._pipes[name] = self._stream(io.BytesIO(data)) if target == subprocess.PIPE else None
        if data and target not in (subprocess.PIPE, subprocess.DEVNULL):
            number = {"stdout": 1, "stderr": 2}[name] if target is None else target
            with open(number if isinstance(number, int) else number.fileno(), "wb", closefd=False) as stream:
                stream.write(data)

    def wait(self, timeout: float | None = None) -> int:
        if self.returncode is None:
            # A run that raises is not tried again on the way out of a `with`.
            self.returncode = 1
            output = self._run()
            is_merged = self._options.get("stderr") == subprocess.STDOUT
            self._deliver("stdout", output.stdout + output.stderr if is_merged else output.stdout)
            self._deliver("stderr", b"" if is_merged else output.stderr)
            self.returncode = int(output.status)
        return self.returncode

    poll = wait

    def _pipe(self, name: str) -> IO[Any] | None:
        self.wait()
        return self._pipes.get(name)

    stdout = property(lambda self: self._pipe("stdout"))
    stderr = property(lambda self: self._pipe("stderr"))

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if self.stdin and input:
            self.stdin.write(input)
        return self.stdout and self.stdout.read(), self.stderr and self.stderr.read()

    def kill(self, *_: Any) -> None:
        pass

    terminate = send_signal = kill

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.wait()
