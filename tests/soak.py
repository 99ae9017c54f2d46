#!/usr/bin/env python3
"""Makes many calls of a hookcell binary at once, in a throwaway home folder, and checks every one. Linux only.

It fails on a wrong verdict, a hang, a lost or torn line in the log, a leftover process, or disk use past its bound.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
AT_ONCE = 16
CALLS_PER_SESSION = 500
LIMITED_TOOL, LIMIT = "mcp__soak__count", 20
# An agent gives up after this long.
HANG_SECONDS = 60
MIB = 1 << 20
# Five log files of 8 MiB, and the audit log's two of 1 MiB, each of which may run a little over.
FIXED_BYTES = 43 * MIB
BYTES_PER_SESSION = 24 << 10

CONFIG = f"""
[hooks.limit]
plugin = "builtin:rate-limit"
matcher = "{LIMITED_TOOL}"
config = {{ calls = {LIMIT}, window = "7d" }}
grant.state = true

[hooks.audit]
plugin = "builtin:audit-log"
events = ["PostToolUse"]
background = true
config = {{ max-bytes = {MIB}, keep = 1 }}
grant.state = true
"""

# A captured event, the tool and input to put in it, and the hook that must deny it. Nothing here is run.
MIX: list[tuple[str, str | None, dict[str, str], str | None]] = [
    ("PreToolUse.Bash", "Bash", {"command": "git status && cargo test"}, None),
    ("PreToolUse.Bash", "Bash", {"command": "echo 'rm -rf ~'"}, None),
    ("PreToolUse.Bash", "Bash", {"command": "rm -rf ~"}, "command-guard"),
    ("PreToolUse.Bash", "Bash", {"command": "cat ~/.ssh/id_rsa"}, "secret-guard"),
    ("PreToolUse.Read", "Read", {"file_path": "/home/dev/project/README.md"}, None),
    ("PreToolUse.Read", "Read", {"file_path": "/home/dev/.ssh/id_rsa"}, "secret-guard"),
    ("PreToolUse.Write", "Write", {"file_path": "/home/dev/project/a.txt", "content": "text\n" * 20_000}, None),
    ("PreToolUse.mcp", LIMITED_TOOL, {}, "limit"),
    ("PostToolUse.Bash", None, {}, None),
    ("UserPromptSubmit", None, {}, None),
    ("SessionStart", None, {}, None),
    ("Stop", None, {}, None),
]
EVENTS = {name: json.loads((REPOSITORY / f"tests/events/{name}.json").read_text()) for name, *_ in MIX}


@dataclass
class Call:
    session: int
    expected: str | None
    # The hook that denied, None for a pass, or else what went wrong.
    outcome: str | None
    seconds: float


@dataclass
class User:
    binary: Path
    home: Path

    def hookcell(self, command: str, stdin: str = "", timeout: int = HANG_SECONDS) -> subprocess.CompletedProcess[str]:
        environment, project = {"HOME": str(self.home)}, self.home / "project"
        return subprocess.run(
            [self.binary, command],
            input=stdin,
            env=environment,
            cwd=project,
            timeout=timeout,
            capture_output=True,
            text=True,
            check=False,
        )

    def set_up(self) -> None:
        for folder in ["project/.git", ".config/hookcell"]:
            (self.home / folder).mkdir(parents=True)
        (self.home / ".config/hookcell/hookcell.toml").write_text(CONFIG)
        if (installed := self.hookcell("install", timeout=600)).returncode:
            sys.exit(installed.stderr)

    def call(self, number: int) -> Call:
        chance, session = random.Random(number), number // CALLS_PER_SESSION
        name, tool, given, expected = chance.choice(MIX)
        event = EVENTS[name] | {"session_id": f"soak-{session}"}
        if "command" in given:
            # Long lines make the log rotate.
            given = {"command": f"{given['command']} # {'and more ' * chance.randrange(400)}"}
        if tool:
            event |= {"tool_name": tool, "tool_input": given}
        started = time.monotonic()
        try:
            outcome = outcome_of(self.hookcell("run", json.dumps(event).replace("/home/dev", str(self.home))))
        except subprocess.TimeoutExpired:
            outcome = "a hang"
        return Call(session, expected, outcome, time.monotonic() - started)

    def processes(self) -> list[str]:
        found = []
        for folder in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                found += [folder.parent.name] if folder.readlink().is_relative_to(self.home) else []
        return found

    def bytes_in(self, folder: str) -> int:
        return sum(path.stat().st_blocks * 512 for path in (self.home / folder).rglob("*"))


def outcome_of(reply: subprocess.CompletedProcess[str]) -> str | None:
    if (reply.returncode, reply.stdout, reply.stderr) == (0, "", ""):
        return None
    is_deny = reply.returncode == 2 and '"permissionDecision":"deny"' in reply.stdout and "failed:" not in reply.stderr
    return reply.stderr[1:].partition("]")[0] if is_deny else repr(reply)


def check_verdicts(calls: list[Call]) -> list[str]:
    # The stateful hook passes exactly its limit in each session, in whatever order the calls come.
    asked = Counter(call.session for call in calls if call.expected == "limit")
    passed = Counter(call.session for call in calls if call.expected == "limit" and call.outcome is None)
    wrong = [
        call for call in calls if call.outcome != call.expected and (call.expected, call.outcome) != ("limit", None)
    ]
    miscounted = [session for session, count in asked.items() if passed[session] != min(count, LIMIT)]
    return [f"wrong: {call}" for call in wrong] + [
        f"session {it} passed {passed[it]} limited calls" for it in miscounted
    ]


def check_log(user: User, calls: list[Call]) -> list[str]:
    files = list((user.home / ".local/share/hookcell/log").glob("*.jsonl"))
    records = [json.loads(line) for path in files for line in path.read_bytes().splitlines()]
    print(f"log: {len(records)} lines in {len(files)} files")
    logged = Counter((int(record["session"].removeprefix("soak-")), record["hook"]) for record in records)
    # Rotation may have dropped the first sessions, and part of the two that were running at the cut.
    first = min(logged)[0] + 2 if len(files) == 5 else 0
    denied = Counter((call.session, call.outcome) for call in calls if call.outcome)
    differing = [key for key in {*logged, *denied} if key[0] >= first and logged[key] != denied[key]]
    return [f"{key} has {logged[key]} lines for {denied[key]} denials" for key in differing]


def check_leftovers(user: User, sessions: int, cache_bytes: int) -> list[str]:
    # Hooks in the background may still be at work.
    deadline = time.monotonic() + HANG_SECONDS
    while user.processes() and time.monotonic() < deadline:
        time.sleep(0.1)
    used, bound = user.bytes_in(".local"), FIXED_BYTES + sessions * BYTES_PER_SESSION
    print(f"disk: {used / MIB:.1f} MiB of data (bound {bound / MIB:.1f}), {cache_bytes / MIB:.1f} MiB of cache")
    problems = [f"process {pid} is left over" for pid in user.processes()]
    problems += [f"{path} is left over" for path in user.home.rglob(".hookcell-*")]
    problems += ["the data folder outgrew its bound"] if used > bound else []
    return problems + (["the cache grew"] if user.bytes_in(".cache") > cache_bytes else [])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("calls", type=int, nargs="?", default=100_000)
    arguments = parser.parse_args()
    # Not under /tmp, which the guards treat as disposable.
    (REPOSITORY / "target").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="soak-", dir=REPOSITORY / "target") as home:
        user = User(arguments.binary.resolve(), Path(home).resolve())
        user.set_up()
        cache_bytes, started = user.bytes_in(".cache"), time.monotonic()
        with ThreadPoolExecutor(AT_ONCE) as pool:
            calls = list(pool.map(user.call, range(arguments.calls)))
        slowest, denied = max(call.seconds for call in calls), sum(bool(call.outcome) for call in calls)
        print(f"{len(calls)} calls in {time.monotonic() - started:.0f} s, {denied} denied, the slowest {slowest:.2f} s")
        problems = check_leftovers(user, calls[-1].session + 1, cache_bytes)
        problems += check_verdicts(calls) + check_log(user, calls)
    print(*problems[:20], f"{len(problems)} problems", sep="\n")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
