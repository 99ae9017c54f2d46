"""Programs, by the argument templates of the `exec` grant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ._host import Failed, as_bytes, call, interface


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


def run(
    name: str,
    values: Mapping[str, str | Sequence[str]] | None = None,
    stdin: str | bytes = b"",
    *,
    folder: str | None = None,
    variables: Mapping[str, str] | None = None,
) -> Output:
    """Runs the template `name`, with a value for each `{placeholder}` and a sequence of them for a `{list...}`.

    It starts in the event's `cwd`, or in `folder`, which lies in the project or in a `read` or `write` grant. Most
    `variables` must be in the `env` grant, and one that could change what the program loads is refused.
    """
    pairs: list[tuple[str, str]] = []
    for placeholder, given in (values or {}).items():
        pairs += [(placeholder, value) for value in ([given] if isinstance(given, str) else given)]
    host = interface("exec")
    return _launch(host.Command_Template(host.FilledTemplate(name, pairs)), stdin, folder, variables)


def run_command(
    words: Sequence[str],
    stdin: str | bytes = b"",
    *,
    folder: str | None = None,
    variables: Mapping[str, str] | None = None,
) -> Output:
    """Runs a program and its arguments as `run` does, if some granted template gives exactly these words."""
    return _launch(interface("exec").Command_Words(list(words)), stdin, folder, variables)


def _launch(command: object, stdin: str | bytes, folder: str | None, variables: Mapping[str, str] | None) -> Output:
    options = interface("exec").Options(as_bytes(stdin), folder, list((variables or {}).items()))
    return Output(**vars(call("exec", "launch", command, options)))
