"""What a hook remembers between calls, under the `state` grant.

Calls of one hook take turns from their first use of state to their end, so a load and a save lose no update.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

_PLAIN_NAME = re.compile(r"[\w-][\w.-]{0,199}", re.ASCII)


@dataclass(frozen=True)
class Entry:
    """One JSON value. Its name can be any text, even from the event."""

    path: Path

    @classmethod
    def lasting(cls, name: str) -> Self:
        return cls(Path("/state", _file_name(name)))

    @classmethod
    def for_session(cls, name: str) -> Self:
        return cls(Path("/tmp", _file_name(name)))

    def load(self, default: Any = None) -> Any:
        try:
            return json.loads(self.path.read_bytes())
        except FileNotFoundError:
            return default

    def save(self, value: Any) -> None:
        """A call that is killed leaves the old value or the new one."""
        draft = Path(f"{self.path}~")
        draft.write_text(json.dumps(value))
        draft.replace(self.path)

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)


def _file_name(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else f"+{hashlib.sha256(name.encode()).hexdigest()}"
