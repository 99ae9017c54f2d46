"""Programs, by the argument templates of the `exec` grant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ._host import Failed, as_bytes, call


@dataclass(frozen=True)
class Output:
    status: int
    stdout: bytes
    stderr: bytes

    def text(self) -> str:
        """What the program printed. Raises `Failed`, with its stderr, unless it succeeded."""
        if self.status:
            raise Failed(f"the program exited with {self.status}: {self.stderr.decode(errors='replace').strip()}")
        return self.stdout.decode(errors="replace")


def granted() -> list[str]:
    """The names of the granted templates."""
    return list(call("exec", "granted"))


def installed(program: str) -> bool:
    """Whether a template names this program and it is installed."""
    return bool(call("exec", "installed", program))


def run(name: str, values: Mapping[str, str] | None = None, stdin: str | bytes = b"") -> Output:
    """Runs the template `name`, with a value for each of its placeholders."""
    return Output(**vars(call("exec", "run", name, list((values or {}).items()), as_bytes(stdin))))


def run_command(words: Sequence[str], stdin: str | bytes = b"") -> Output:
    """Runs a program and its arguments, if some granted template gives exactly these words."""
    return Output(**vars(call("exec", "run_command", list(words), as_bytes(stdin))))
