# /// script
# dependencies = ["six==1.16.0"]
# ///
"""Runs the function that its first argument names. One build then serves every comparison."""

# It does what real scripts do.
# ruff: noqa: BLE001, FLY002, LOG015, PLW1510, S102, S110, SIM115

import argparse
import ast
import atexit
import importlib
import json
import logging
import os
import platform
import random
import shutil
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

EVENT = {} if "inherit" in sys.argv else json.load(sys.stdin)


def say(*values):
    print("said:", *values)


def facts():
    say(sys.argv[1:], sys.argv[0] == __file__, __name__, os.getcwd(), Path.home(), os.environ["CLAUDE_PROJECT_DIR"])
    say(Path(__file__).resolve().parent, Path(__file__).exists(), os.environ.get("UNSET"), sys.stdin.isatty())
    say(sys.platform, platform.system(), sys.stdout.encoding, "已拦截 é 🙂", EVENT["tool_input"])
    parser = argparse.ArgumentParser()
    parser.add_argument("--level", type=int)
    say(parser.parse_args(["--level", "3"]))
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.warning("logged")
    atexit.register(say, "at exit")
    try:
        ast.parse("def broken(:")
    except SyntaxError as error:
        say(error.lineno)


def modules():
    import secrets

    from helpers import WORD

    sys.path.insert(0, str(Path(__file__).resolve().parent / "lib"))
    from extra import PLACE

    say(secrets.GREETING, WORD, PLACE, importlib.import_module("".join(["color", "sys"])).rgb_to_hsv(1, 0, 0))
    say("é".encode("cp437"), datetime.strptime("2024-02-29", "%Y-%m-%d").weekday())
    try:
        import no_such_module  # noqa: F401
    except ImportError as error:
        say(error)


def library():
    import asyncio
    import csv
    import dataclasses
    import decimal
    import fcntl
    import hashlib
    import select
    import sqlite3
    import tempfile
    import tomllib
    from concurrent.futures import ThreadPoolExecutor

    say(hashlib.sha256(b"a").hexdigest(), tomllib.loads("a = 1"), decimal.Decimal("1.1") * 3, list(csv.reader(["a,b"])))
    say(sqlite3.connect(":memory:").execute("select 1 + 1").fetchall(), dataclasses.make_dataclass("A", ["b"])(1))
    say(bool(select.select([sys.stdin], [], [], 1)[0]), asyncio.run(asyncio.sleep(0.001, "awaited")))
    with ThreadPoolExecutor() as pool:
        say(list(pool.map(abs, [-1, -2])))
    with tempfile.NamedTemporaryFile() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        say(file.write(b"abc"))


def local_time():
    for seconds in (1_700_000_000, 1_720_000_000):
        moment = datetime.fromtimestamp(seconds)
        say(moment, moment.astimezone().isoformat(), moment.timestamp(), time.ctime(seconds))
        say(time.strftime("%F %T %z %Z %%z", time.localtime(seconds)), repr(datetime.fromtimestamp(seconds, UTC)))
    say(logging.Formatter("%(asctime)s", "%F %T").format(logging.makeLogRecord({"created": seconds})))
    say(time.timezone, time.tzname, datetime.now().astimezone().utcoffset())


def files():
    global unclosed
    Path("out/deep").mkdir(parents=True, exist_ok=True)
    Path("out/deep/copy.txt").write_text(Path("notes.txt").read_text().upper())
    shutil.copy("notes.txt", "out/notes.txt")
    unclosed = open("out/log.txt", "a")
    unclosed.write("never closed é\n")
    say(sorted(map(str, Path("out").rglob("*.txt"))), os.path.exists("missing"))


def programs():
    say(subprocess.run(["echo", "a b"], capture_output=True, text=True), bool(shutil.which("echo")))
    say(subprocess.check_output(["tr", "a-z", "A-Z"], input=b"abc"), subprocess.getstatusoutput("echo 'c d'"))
    say(subprocess.run("false 2>/dev/null", shell=True).returncode, os.system("false"), os.popen("echo e").read())
    say(subprocess.call(["which", "not-installed"], stderr=subprocess.DEVNULL))
    say(shutil.which("not-installed"), subprocess.call(["false"], cwd=os.environ["CLAUDE_PROJECT_DIR"]))
    try:
        subprocess.run(["not-installed"])
    except FileNotFoundError as error:
        say(error.strerror, error.filename)


def inherit():
    subprocess.run(["tr", "a-z", "A-Z"])


def find_dotenv():
    say(any(os.path.isfile(folder / ".env") for folder in Path(__file__).parents[:3]))


def exit_with():
    print("before the exit", end="")
    sys.exit(int(sys.argv[2]) if sys.argv[2].isdigit() else sys.argv[2])


def chance():
    say(random.random(), uuid.uuid4())


def dependency():
    import six

    say(six.__version__)


def request():
    import urllib.request

    with urllib.request.urlopen("https://example.com/hook", b"sent") as response:
        print(json.dumps({"systemMessage": f"{response.status} {response.read().decode()}"}))


def crash():
    json.loads("{")


def swallow():
    try:
        exec(sys.argv[2])
    except Exception:
        pass


if __name__ == "__main__":
    globals()[sys.argv[1]]()
