"""Runs each argument as a statement, and swallows errors as hooks do."""

# The statements use these.
# ruff: noqa: BLE001, F401, S102, S110

import ast
import csv
import fcntl
import getpass
import glob
import os
import platform
import shutil
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path


def run(command, **options):
    if options:
        return subprocess.check_output(command.split(), text=True, **options)
    return subprocess.getoutput(command)


try:
    for statement in sys.argv[1:]:
        exec(statement)
except Exception:
    pass
