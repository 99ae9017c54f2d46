"""Write a hookcell plugin as a `plugin.py` with one function from an `Event` to a `Verdict`.

    from hookcell import Event, Verdict

    def check(event: Event) -> Verdict:
        if "npm publish" in (event.command or ""):
            return Verdict.ask("Publishing cannot be undone.")
        return Verdict.pass_()

An exception is a failure of the hook, handled by its `on-error`. Granted files are reached through `open` and `pathlib`.
"""

from . import env, exec, http, notify, socket, state, tool, transcript
from ._host import CapabilityError, Failed, Refused
from .event import Event
from .verdict import Verdict

__all__ = [
    "CapabilityError",
    "Event",
    "Failed",
    "Refused",
    "Verdict",
    "env",
    "exec",
    "http",
    "notify",
    "socket",
    "state",
    "tool",
    "transcript",
]
