"""The entry point of a plugin that is written with the SDK. Its top level runs once, in the build."""

import importlib
import traceback
from collections.abc import Callable

import hookcell_runtime
import wit_world
from componentize_py_types import Err

# The SDK looks these up by name.
from wit_world.imports import effects, env, notify, socket, transcript  # noqa: F401

with hookcell_runtime.building():
    plugin = importlib.import_module("plugin")
    sdk = importlib.import_module("hookcell")
    if not callable(getattr(plugin, "check", None)):
        raise hookcell_runtime.BuildError("plugin.py must define check(event: Event) -> Verdict")

DECISIONS: dict[str, Callable[[str], wit_world.Verdict]] = {
    "pass": lambda _reason: wit_world.Verdict_Pass(),
    "ask": wit_world.Verdict_Ask,
    "deny": wit_world.Verdict_Deny,
    "approve": wit_world.Verdict_Approve,
}


class WitWorld:
    def handle(self) -> wit_world.Verdict:
        try:
            event = sdk.Event()
            hookcell_runtime.start(event.cwd)
            verdict = plugin.check(event)
            if not isinstance(verdict, sdk.Verdict):
                raise TypeError(f"check() returned {verdict!r}, and not a Verdict")
            if verdict.decision not in DECISIONS:
                raise ValueError(f"the decision {verdict.decision!r} is none of {', '.join(DECISIONS)}")
            for effect, text in verdict.effects:
                getattr(effects, effect)(valid(text))
            return DECISIONS[verdict.decision](valid(verdict.reason))
        except BaseException as error:  # noqa: BLE001
            traceback.print_exception(type(error), error, hookcell_runtime.own_frames(error))
            raise Err(valid(f"{type(error).__name__}: {error}")) from None
        finally:
            hookcell_runtime.flush()


def valid(text: str) -> str:
    """The host takes no lone surrogate, which any Python string may hold."""
    return text.encode(errors="replace").decode()
