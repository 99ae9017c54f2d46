"""Tool calls with their inputs, for `match event.tool`."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True)
class Shell:
    """Bash, Monitor or PowerShell."""

    command: str


@dataclass(frozen=True)
class Read:
    file_path: str = ""


@dataclass(frozen=True)
class Write:
    file_path: str = ""
    content: str = ""


@dataclass(frozen=True)
class Edit:
    file_path: str = ""
    old_string: str = ""
    new_string: str = ""


@dataclass(frozen=True)
class NotebookEdit:
    notebook_path: str = ""
    new_source: str = ""


@dataclass(frozen=True)
class Glob:
    pattern: str = ""
    path: str | None = None


@dataclass(frozen=True)
class Grep:
    pattern: str = ""
    path: str | None = None


@dataclass(frozen=True)
class WebFetch:
    url: str = ""


@dataclass(frozen=True)
class Agent:
    prompt: str = ""
    subagent_type: str | None = None


@dataclass(frozen=True)
class Mcp:
    server: str
    tool: str
    input: dict[str, Any]


@dataclass(frozen=True)
class Other:
    name: str
    input: dict[str, Any]


Tool = Shell | Read | Write | Edit | NotebookEdit | Glob | Grep | WebFetch | Agent | Mcp | Other

_KNOWN: dict[str, type[Tool]] = {
    it.__name__: it for it in (Read, Write, Edit, NotebookEdit, Glob, Grep, WebFetch, Agent)
}


def read_tool(name: str, command: str | None, given: dict[str, Any]) -> Tool:
    if command is not None:
        return Shell(command)
    if kind := _KNOWN.get(name):
        return kind(**{it.name: given[it.name] for it in fields(kind) if given.get(it.name) is not None})
    match name.split("__", 2):
        case ["mcp", server, tool]:
            return Mcp(server, tool, given)
    return Other(name, given)
