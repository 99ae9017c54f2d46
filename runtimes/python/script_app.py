"""The entry point of an unchanged script. The top level here runs in the build, and the script's on each call."""

import atexit
import builtins
import os
import sys
import types

import hookcell_runtime
from hookcell_runtime import bundle, differences, host, warm

with hookcell_runtime.building() as plan:
    CODE = bundle.code_of(plan.main)
    warm.check_imports(plan.main)
    warm.compile_patterns(plan.own_files)
    host.pose_as(plan.platform)
    differences.install(plan.native_names)
    MAIN = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(MAIN).update(__file__=plan.main, __builtins__=builtins, __cached__=None)


class Run:
    def run(self) -> None:
        sys.argv[0] = plan.main
        hookcell_runtime.start(os.environ["PWD"])
        code = execute()
        atexit._run_exitfuncs()
        hookcell_runtime.flush()
        os._exit(code)


def execute() -> int:
    """Runs the script as the interpreter would, and returns its exit code."""
    try:
        exec(CODE, vars(MAIN))  # noqa: S102
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001
        sys.excepthook(type(error), error, hookcell_runtime.own_frames(error))
        return 1
    return 0
