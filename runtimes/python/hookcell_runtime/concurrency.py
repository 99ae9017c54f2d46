"""There is one thread. A pool's tasks run in turn, `asyncio` runs without sockets, and threads are unsupported."""

import _thread
import sys
import threading
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from . import host


def install() -> None:
    """Comes after the imports, as most scripts need neither of these large modules."""
    threading.Thread.start = host.refusing("threads")  # type: ignore[method-assign]
    vars(_thread)["start_new_thread"] = threading.Thread.start
    if futures := sys.modules.get("concurrent.futures"):
        futures.ThreadPoolExecutor.submit = submit
    if asyncio := sys.modules.get("asyncio"):
        selector = SimpleNamespace(select=lambda seconds: time.sleep(seconds or 0))
        loop = {"_selector": selector, "_process_events": host.ignore, "_write_to_self": host.ignore}
        loop["_make_subprocess_transport"] = host.refusing("asyncio's subprocesses")
        loop["getaddrinfo"] = host.refusing("sockets")
        for module in (asyncio, asyncio.events):
            host.replace(module, new_event_loop=type("EventLoop", (asyncio.BaseEventLoop,), loop))


def submit(_pool: object, task: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
    future = sys.modules["concurrent.futures"].Future()
    try:
        future.set_result(task(*arguments, **options))
    except BaseException as error:  # noqa: BLE001
        future.set_exception(error)
    return future
