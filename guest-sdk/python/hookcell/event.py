import json
from typing import Any

from ._host import call
from .tool import Tool, read_tool

_SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")


class Event:
    """The event that a hook is judging, and what the hook may know of its surroundings.

    Each property fetches only the field that it names, so a large event costs nothing until it is read.
    """

    def get(self, *path: str) -> Any:
        """Any field, by its path of keys, or None. No path gives the whole event."""
        raw = call("event", "field", list(path))
        return None if raw is None else json.loads(raw)

    def _text(self, *path: str) -> str | None:
        value = self.get(*path)
        return value if isinstance(value, str) else None

    @property
    def name(self) -> str:
        """`PreToolUse`, `Stop` and so on. Agents add events, so expect unknown names."""
        return self._text("hook_event_name") or ""

    @property
    def session_id(self) -> str:
        return self._text("session_id") or ""

    @property
    def cwd(self) -> str:
        """The agent's working folder, which follows its `cd`."""
        return self._text("cwd") or self.project_root

    @property
    def tool_name(self) -> str | None:
        return self._text("tool_name")

    @property
    def tool(self) -> Tool | None:
        """The tool call with its typed input, on the events that have one."""
        name = self.tool_name
        return None if name is None else read_tool(name, self.command, self.get("tool_input") or {})

    @property
    def command(self) -> str | None:
        """The command line of any tool that runs a shell."""
        return self._text("tool_input", "command") if self.tool_name in _SHELL_TOOLS else None

    @property
    def file_path(self) -> str | None:
        """The file or folder that a file tool names, as the agent wrote it."""
        for key in ("file_path", "notebook_path", "path"):
            if path := self._text("tool_input", key):
                return path
        return None

    @property
    def prompt(self) -> str | None:
        return self._text("prompt")

    @property
    def tool_response(self) -> Any:
        """What the tool returned, on PostToolUse."""
        return self.get("tool_response")

    @property
    def agent(self) -> str:
        """The agent that sent the event, such as `claude`. Events have Claude Code's shape whichever it is."""
        return str(call("event", "agent"))

    @property
    def original(self) -> Any:
        """The event as its agent sent it."""
        return json.loads(call("event", "original"))

    @property
    def config(self) -> dict[str, Any]:
        """The hook's `config` table, which is empty if the user set none."""
        return dict(json.loads(call("context", "config")))

    @property
    def hook_name(self) -> str:
        """The hook's name in `hookcell.toml`."""
        return str(call("context", "hook_name"))

    @property
    def hook_layer(self) -> str:
        """Where the hook is configured: `managed`, `user`, `project` or `command-line`. Expect other names too."""
        return str(call("context", "hook_layer"))

    @property
    def config_file(self) -> str | None:
        """The file that holds the hook's table. A hook on the command line has none."""
        file: str | None = call("context", "config_file")
        return file

    @property
    def is_dry_run(self) -> bool:
        """Whether writes, programs, requests and notifications are only listed, as under `hookcell explain`."""
        return bool(call("context", "is_dry_run"))

    @property
    def project_root(self) -> str:
        return str(call("context", "project_root"))

    @property
    def home(self) -> str:
        """The name of the user's home folder. Its content needs a grant."""
        return str(call("context", "home"))

    def real_path(self, path: str) -> str | None:
        """Where `home`, `project_root` or a path that the event names leads, once `~` and links are resolved."""
        real: str | None = call("context", "real_path", path)
        return real
