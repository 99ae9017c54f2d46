"""The bindings that the build generates, and their errors as exceptions."""

import importlib
import sys
from typing import Any


class CapabilityError(Exception):
    """Why a capability gave no result."""


class Refused(CapabilityError):
    """No grant allows it. The text has the config line that would."""


class Failed(CapabilityError):
    """It was allowed, and went wrong."""


def interface(name: str) -> Any:
    module = f"wit_world.imports.{name}"
    if module not in sys.modules:
        raise Failed(f"`{name}` exists only in the sandbox; run the plugin with `hookcell test`")
    return sys.modules[module]


def call(name: str, function: str, *arguments: Any) -> Any:
    bound = getattr(interface(name), function)
    try:
        return bound(*arguments)
    except importlib.import_module("componentize_py_types").Err as error:
        kind = Refused if isinstance(error.value, interface("types").Error_Refused) else Failed
        raise kind(error.value.value) from None


def as_bytes(data: str | bytes) -> bytes:
    return data.encode() if isinstance(data, str) else data
