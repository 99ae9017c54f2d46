"""Run a real client against a scripted mock model on loopback, and report what the model saw.

No account or network is needed. The "model" makes one --call per turn, in order, then answers
"done", as it also does for the call `done={}`. Calls really run, and the hooks in the client's
settings apply. One JSON object is printed:

    calls        per scripted call: tool, input, text and is_error (null if never answered)
    context      every other user or system message text sent to the model, once each
    requests     number of model requests
    exit_code, timed_out, stdout, stderr

The exit status is 0 whenever a report was printed.
"""

import argparse
import fcntl
import json
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Call = tuple[str, Json]


class Model(ABC):
    """Plays the script and records what the client sends. A subclass speaks one vendor's API."""

    def __init__(self, calls: list[Call]) -> None:
        self.script = [(f"toolu_{index}", name, arguments) for index, (name, arguments) in enumerate(calls)]
        self.unsent = iter(self.script)
        self.requests = 0
        self.results: dict[str, Json] = {}
        self.context: list[str] = []

    @abstractmethod
    def respond(self, path: str, request: Json) -> Json | list[Json] | None:
        """One response, or the events of a stream, or None for a path that is not served."""

    def next_call(self, request: Json) -> tuple[str, str, Json] | None:
        """Count a request, and give the id, tool and input of the call to answer it with."""
        self.requests += 1
        call = next(self.unsent, None) if request.get("tools") else None
        return call if call and call[1] != "done" else None

    def saw_result(self, call_id: str, text: str, is_error: bool = False) -> None:
        self.results[call_id] = {"text": text, "is_error": is_error}

    def saw_text(self, text: str) -> None:
        if text not in self.context:
            self.context.append(text)

    def report(self) -> list[Json]:
        unanswered = {"text": None, "is_error": None}
        return [
            {"tool": name, "input": arguments, **self.results.get(call_id, unanswered)}
            for call_id, name, arguments in self.script
        ]


def serve(model: Model) -> ThreadingHTTPServer:
    """Start the mock API on a free loopback port."""
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
            with lock:
                response = model.respond(self.path.partition("?")[0], request)
            if response is None:
                return self.send_error(404)
            if isinstance(response, list):
                kind, body = "text/event-stream", "".join(map(server_sent, response))
            else:
                kind, body = "application/json", json.dumps(response)
            self.send_response(200)
            self.send_header("content-type", kind)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    return server


def server_sent(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def isolate() -> None:
    """Re-execute in a private network namespace; return if the system offers none."""
    unshare = shutil.which("unshare")
    flags = ["--net"] if os.geteuid() == 0 else ["--net", "--map-current-user", "--keep-caps"]
    if unshare and subprocess.run([unshare, *flags, "true"], check=False, capture_output=True).returncode == 0:
        os.execv(unshare, [unshare, *flags, sys.executable, sys.argv[0], "--in-namespace", *sys.argv[1:]])


def loopback_up() -> None:
    siocsifflags, iff_up = 0x8914, 0x1
    with socket.socket() as sock:
        fcntl.ioctl(sock, siocsifflags, struct.pack("16sH22x", b"lo", iff_up))


@dataclass
class Launch:
    """How to start a client so that it asks the mock model."""

    arguments: list[str]
    env: dict[str, str]
    stdin: str = ""


Launcher = Callable[[argparse.Namespace, str], Launch]


def run(args: argparse.Namespace, model: Model, launcher: Launcher, scratch: Path) -> Json:
    server = serve(model)
    args.home = (args.home or scratch).resolve()
    launch = launcher(args, f"http://127.0.0.1:{server.server_port}")
    env = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(args.home), "TMPDIR": str(scratch)}
    env |= launch.env | dict(pair.partition("=")[::2] for pair in args.env)
    command = [args.client, *launch.arguments]
    pipe, timed_out = subprocess.PIPE, False
    client = subprocess.Popen(
        command, cwd=args.project, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    )
    try:
        stdout, stderr = client.communicate(launch.stdin.encode(), timeout=args.timeout)
    except subprocess.TimeoutExpired:
        timed_out = True
        os.killpg(client.pid, signal.SIGKILL)
        stdout, stderr = client.communicate()
    server.shutdown()
    return {
        "calls": model.report(),
        "context": model.context,
        "requests": model.requests,
        "exit_code": client.returncode,
        "timed_out": timed_out,
        "stdout": stdout.decode(errors="replace"),
        "stderr": stderr.decode(errors="replace"),
    }


def parse_call(text: str) -> Call:
    name, _, arguments = text.partition("=")
    try:
        if isinstance(value := json.loads(arguments), dict):
            return name, value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected TOOL=JSON_OBJECT, got {text!r}")


def options(name: str, description: str | None) -> argparse.ArgumentParser:
    """The options that every client's driver takes."""
    parser = argparse.ArgumentParser(
        description=f"{description}\n{__doc__}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(f"--{name}", dest="client", required=True, metavar="PATH", help="the client's program")
    add("--project", required=True, type=Path, metavar="DIR", help="where the client starts")
    add("--home", type=Path, metavar="DIR", help="HOME for the client (default: a temporary one)")
    add("--prompt", default="go", metavar="TEXT")
    add(
        "--call", action="append", default=[], type=parse_call, metavar="TOOL=JSON", help="a call for the model to make"
    )
    add("--env", action="append", default=[], metavar="NAME=VALUE", help="extra variable for the client")
    add("--timeout", type=float, default=60, metavar="SECONDS")
    add("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    return parser


def main(
    parser: argparse.ArgumentParser, api: type[Model], launcher: Launcher, finish: Callable[[Json], Json] = dict
) -> None:
    args = parser.parse_args()
    args.client = os.path.abspath(shutil.which(args.client) or parser.error(f"not executable: {args.client}"))
    if not args.project.is_dir():
        parser.error(f"not a directory: {args.project}")
    loopback_up() if args.in_namespace else isolate()
    with tempfile.TemporaryDirectory(prefix="real-client-", ignore_cleanup_errors=True) as scratch:
        print(json.dumps(finish(run(args, api(args.call), launcher, Path(scratch))), indent=2))
