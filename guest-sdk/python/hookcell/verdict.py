import json
from dataclasses import dataclass, replace
from typing import Any, Literal, Self


@dataclass(frozen=True)
class Verdict:
    """A hook's whole answer: a decision, and any effects beside it. Each method gives a new one."""

    decision: Literal["pass", "ask", "deny", "approve"] = "pass"
    reason: str = ""
    effects: tuple[tuple[str, str], ...] = ()

    @classmethod
    def pass_(cls) -> Self:
        """No objection. This is not approval: the agent's own permission checks still apply."""
        return cls()

    @classmethod
    def ask(cls, reason: str) -> Self:
        """The user decides. Where the agent cannot ask, a guarded action is denied."""
        return cls("ask", reason)

    @classmethod
    def deny(cls, reason: str) -> Self:
        return cls("deny", reason)

    @classmethod
    def approve(cls, reason: str) -> Self:
        """Skips the agent's permission prompt on PreToolUse. Needs the `approve` power."""
        return cls("approve", reason)

    def tell_user(self, text: str) -> Self:
        """Shows text to the user, never to the model."""
        return self._with("tell_user", text)

    def add_context(self, text: str) -> Self:
        """Gives text to the model. Needs the `context` power."""
        return self._with("add_context", text)

    def rewrite_input(self, tool_input: dict[str, Any]) -> Self:
        """Replaces the whole `tool_input` on PreToolUse. Needs the `rewrite` power."""
        return self._with("rewrite_input", json.dumps(tool_input))

    def rewrite_output(self, tool_response: Any) -> Self:
        """Replaces `tool_response`, in the same shape, on PostToolUse. Needs the `rewrite` power."""
        return self._with("rewrite_output", json.dumps(tool_response))

    def halt(self, reason: str) -> Self:
        """Ends the agent's turn, and denies a guarded action. Without the `halt` power it does only the latter."""
        return self._with("halt", reason)

    def _with(self, effect: str, text: str) -> Self:
        return replace(self, effects=(*self.effects, (effect, text)))
