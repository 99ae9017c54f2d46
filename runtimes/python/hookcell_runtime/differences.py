"""Where this interpreter is not the user's own: it is newer, has 32 bits, and knows no users and no machine.

A script would swallow the error or believe the answer, so the host is told of each.
"""

import ast
import os
import platform
import posixpath
import socket
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from . import bundle, host

NATIVE_MAXSIZE = 2**63 - 1
# Python 3.12 and 3.13 still have these, though `dir` does not show them.
OLD_NODES = ["Bytes", "Ellipsis", "NameConstant", "Num", "Str"]
# No debugger or profiler uses this one.
MONITOR_ID = 4
VERSION = f"Python {sys.version_info.major}.{sys.version_info.minor}"

_maxsize, _expanduser = sys.maxsize, posixpath.expanduser


def install(native_names: dict[str, list[str]]) -> None:
    """Comes after the imports, so that it sees the modules that the script will get."""
    for name, natives in native_names.items():
        if module := sys.modules.get(name):
            report_lacking(module, set(natives))
    report_old_nodes()
    del sys.maxsize
    add_fallback(sys, {"maxsize"}, maxsize)
    host.replace(os, uname=reporting("the machine's name or kind", os.uname))
    host.replace(socket, gethostname=reporting("the machine's name", socket.gethostname))
    vars(platform)["_uname_cache"] = None
    vars(posixpath)["expanduser"] = expanduser


def add_fallback(module: ModuleType, names: set[str], answer: Callable[[str], Any]) -> None:
    """Has `answer` called for each of these names that the module does not have."""
    earlier = vars(module).get("__getattr__")

    def fallback(name: str) -> Any:
        try:
            if earlier:
                return earlier(name)
        except AttributeError:
            pass
        if name in names:
            return answer(name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = fallback


def report_lacking(module: ModuleType, native_names: set[str]) -> None:
    def lack(name: str) -> Any:
        if is_asked_by_author():
            host.report(f"`{module.__name__}.{name}`, which its {VERSION} lacks")
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    if lacking := native_names - vars(module).keys():
        add_fallback(module, lacking, lack)


def is_asked_by_author() -> bool:
    depth = 1
    while sys._getframe(depth).f_globals is globals():
        depth += 1
    return bundle.is_authors(depth)


def report_old_nodes() -> None:
    def old_field(name: str) -> property:
        def lack(_node: ast.Constant) -> Any:
            host.report(f"`ast.Constant.{name}`, which its {VERSION} lacks")
            raise AttributeError(f"'Constant' object has no attribute {name!r}")

        return property(lack)

    def check_visitor(visitor: type) -> None:
        old = [name for name in OLD_NODES if hasattr(visitor, f"visit_{name}")]
        if old and "visit_Constant" not in vars(visitor):
            host.report(f"`visit_{old[0]}`, which its {VERSION} never calls")

    report_lacking(ast, set(OLD_NODES))
    for name in ("n", "s"):
        setattr(ast.Constant, name, old_field(name))
    ast.NodeVisitor.__init_subclass__ = classmethod(check_visitor)  # type: ignore[assignment, method-assign]


def maxsize(_name: str) -> int:
    """The author gets the native number. Handing it to the interpreter's C code overflows, which is reported."""
    if not is_asked_by_author():
        return _maxsize
    if sys.monitoring.get_tool(MONITOR_ID) is None:
        sys.monitoring.use_tool_id(MONITOR_ID, "hookcell")
        sys.monitoring.register_callback(MONITOR_ID, sys.monitoring.events.RAISE, report_overflow)
        sys.monitoring.set_events(MONITOR_ID, sys.monitoring.events.RAISE)
    return NATIVE_MAXSIZE


def report_overflow(_code: object, _offset: int, error: BaseException) -> None:
    if isinstance(error, OverflowError):
        host.report("a size over 32 bits, such as `sys.maxsize`, inside the interpreter")


def reporting(feature: str, original: Callable[[], Any]) -> Callable[[], Any]:
    def report_and_answer() -> Any:
        host.report(feature)
        return original()

    return report_and_answer


def expanduser(path: Any) -> Any:
    first = os.fsdecode(path).partition("/")[0]
    if first.startswith("~") and first != "~":
        host.report(f"the home folder of `{first[1:]}`")
    return _expanduser(path)
