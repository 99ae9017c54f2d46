"""The modules inside the plugin: the author's, their dependencies and the standard library.

Each keeps its path, and imports search `sys.path` as usual, so a script that extends it finds what it would natively.
"""

import contextlib
import importlib.machinery
import importlib.util
import os
import posixpath
import stat
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, ModuleType

LIBRARY = "/python"
PACKAGES = "/packages"
LEFT_OUT = {"__pycache__", "ensurepip", "idlelib", "pydoc_data", "test", "tkinter", "turtledemo", "venv"}
# Libraries do without these, and so may a script: none decides anything.
OPTIONAL = {"readline", "msvcrt", "winreg", "winsound", "nt"}


class BuildError(Exception):
    """A fault that is told without a traceback."""


@dataclass
class Plan:
    """What `hookcell build` has gathered."""

    main: str
    # The first entry of `sys.path`.
    folder: str
    # The content of each is in the scratch folder, under its index.
    files: list[str]
    # Modules that the script would find natively, and that are not bundled.
    installed: list[str]
    # What the user's own Python has in each module of the standard library that the script imports.
    native_names: dict[str, list[str]]
    platform: str

    @property
    def own_files(self) -> list[str]:
        return [path for path in self.files if not path.startswith(f"{PACKAGES}/")]


sources: dict[str, bytes] = {}
folders: set[str] = set()
_library: dict[str, bytes] = {}
_code: dict[str, CodeType] = {}
_installed: set[str] = set()


def load(plan: Plan, content: Path) -> None:
    for folder, subfolders, names in os.walk(LIBRARY):
        subfolders[:] = set(subfolders) - LEFT_OUT
        for file in (Path(folder, name) for name in names if name.endswith(".py")):
            _library[str(file)] = zlib.compress(file.read_bytes(), 1)
    for index, path in enumerate(plan.files):
        sources[path] = (content / str(index)).read_bytes()
        folders.update(map(str, Path(path).parents))
        # As natively, a mistake in a module shows when it is imported.
        with contextlib.suppress(SyntaxError):
            _code[path] = code_of(path)
    _installed.update(plan.installed)


def install(plan: Plan, report_missing: Callable[[str], None]) -> None:
    """From now on no import looks at the disk."""
    sys.path[:] = [plan.folder, LIBRARY, PACKAGES]
    sys.meta_path[sys.meta_path.index(importlib.machinery.PathFinder)] = Importer(report_missing)
    sys.path_importer_cache.clear()
    # A module beside the script hides one of the library, even one that we have imported.
    for name in list(sys.modules):
        base = f"{plan.folder}/{name.partition('.')[0]}"
        is_hidden = any(file in sources and file != plan.main for file in (f"{base}.py", f"{base}/__init__.py"))
        if is_hidden and name not in ("__main__", "os"):
            del sys.modules[name]


def source_of(path: str) -> bytes | None:
    return zlib.decompress(_library[path]) if path in _library else sources.get(path)


def stat_of(path: str) -> os.stat_result | None:
    """A script needs no grant to see that it and its folders exist, as `Path(__file__).resolve()` does."""
    if path in sources:
        return os.stat_result((stat.S_IFREG | 0o755, hash(path), 0, 1, 0, 0, len(sources[path]), 0, 0, 0))
    if path in folders:
        return os.stat_result((stat.S_IFDIR | 0o755, hash(path), 0, 1, 0, 0, 0, 0, 0, 0))
    return None


def code_of(path: str) -> CodeType:
    return _code.get(path) or compile(source_of(path) or b"", path, "exec", dont_inherit=True)


def is_authors(depth: int) -> bool:
    """Whether the caller that many frames up is the author's code, and not a library that tests what it can use."""
    frame = sys._getframe(depth + 1)
    while frame.f_back and "importlib" in frame.f_code.co_filename:
        frame = frame.f_back
    return not frame.f_code.co_filename.startswith((f"{LIBRARY}/", f"{PACKAGES}/", "<frozen "))


@dataclass(eq=False)
class Importer:
    report_missing: Callable[[str], None]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        namespace = []
        for folder in sys.path if path is None else path:
            base = posixpath.abspath(posixpath.join(folder, name.rpartition(".")[2]))
            for file, locations in ((f"{base}/__init__.py", [base]), (f"{base}.py", None)):
                if file in sources or file in _library:
                    return importlib.util.spec_from_file_location(
                        name, file, loader=Loader(name, file), submodule_search_locations=locations
                    )
            if base in folders:
                namespace.append(base)
        if namespace:
            spec = importlib.machinery.ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = namespace
            return spec
        # Scripts swallow an ImportError, and must not pass because of one that they would not get natively.
        if name in _installed and is_authors(1):
            self.report_missing(f"the module `{name}`, which is not among the script's PEP 723 dependencies")
        elif name in sys.stdlib_module_names:
            if name not in OPTIONAL and is_authors(1):
                self.report_missing(f"the module `{name}`")
        elif path is None and is_authors(1):
            for folder in {posixpath.abspath(it) for it in sys.path} - folders - {LIBRARY, PACKAGES}:
                self.report_missing(f"the module `{name}` from {folder}, which the build did not bundle")
        return None


class Loader(importlib.machinery.SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return code_of(self.path)

    def get_data(self, path: str) -> bytes:
        source = source_of(path)
        return super().get_data(path) if source is None else source
