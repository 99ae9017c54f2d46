"""Work that the build does so that no call has to. It reads the author's code, and runs none of it."""

import ast
import contextlib
import functools
import importlib
import importlib.util
import re
import sys
import warnings
from collections.abc import Iterator

from . import bundle

# What the library itself imports only on first use.
LAZY = [
    "_strptime",
    "encodings.ascii",
    "encodings.idna",
    "encodings.latin_1",
    "encodings.unicode_escape",
    "encodings.utf_8_sig",
    "encodings.utf_16",
    "locale",
    "shutil",
    "textwrap",
    "tokenize",
    "unicodedata",
    "warnings",
]
# Importing these does something.
NOT_AHEAD = {"__main__", "antigravity", "this"}
MAX_PATTERNS = 4000
MAX_PATTERN_LENGTH = 4000


@functools.lru_cache(maxsize=1)
def tree_of(path: str) -> ast.Module:
    try:
        return ast.parse(bundle.sources[path])
    except SyntaxError:
        return ast.Module([], [])


def imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)


def import_ahead(paths: list[str]) -> None:
    """Imports every module of the standard library that these files name."""
    names = {name for path in paths for node in ast.walk(tree_of(path)) for name in imported(node)}
    for name in LAZY + sorted(names):
        if name.partition(".")[0] in sys.stdlib_module_names and NOT_AHEAD.isdisjoint(name.split(".")):
            with contextlib.suppress(Exception):
                importlib.import_module(name)


def check_imports(path: str) -> None:
    """Fails the build for a script that would fail on each call, by an import that it does not guard."""
    bundled = {part.removesuffix(".py") for file in bundle.sources for part in file.split("/")}
    for statement in tree_of(path).body:
        for name in (name.partition(".")[0] for name in imported(statement)):
            if name in sys.modules or name in bundled:
                continue
            cause = f"{path}:{statement.lineno} imports `{name}`, which"
            if name in sys.stdlib_module_names:
                raise bundle.BuildError(f"{cause} needs native code that the sandbox lacks")
            raise bundle.BuildError(
                f"{cause} is neither beside it nor in the standard library. If it is pure Python, name its package "
                f'at the top of the script:\n# /// script\n# dependencies = ["{name}"]\n# ///'
            )


def compile_patterns(paths: list[str]) -> None:
    """Fills the cache of `re` with each string that may be a pattern, under each set of flags that is written."""
    texts: dict[str, None] = {}
    flags = {0}
    for path in paths:
        nodes = list(ast.walk(tree_of(path)))
        if any(name == "re" for node in nodes for name in imported(node)):
            texts |= {it.value: None for it in nodes if isinstance(it, ast.Constant) and isinstance(it.value, str)}
            flags |= {flags_of(node) for node in nodes}
    patterns = [(text, flag) for text in texts if len(text) <= MAX_PATTERN_LENGTH for flag in flags]
    re._MAXCACHE += MAX_PATTERNS  # type: ignore[attr-defined]
    with warnings.catch_warnings(action="ignore"):
        for text, flag in patterns[:MAX_PATTERNS]:
            with contextlib.suppress(Exception):
                re.compile(text, flag)
    tree_of.cache_clear()


def flags_of(node: ast.AST) -> int:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return flags_of(node.left) | flags_of(node.right)
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "re":
        return int(re.RegexFlag.__members__.get(node.attr, 0)) & ~int(re.DEBUG)
    return 0
