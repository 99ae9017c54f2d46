#!/usr/bin/env python3
"""Drive Copilot CLI, from the npm package @github/copilot, with every tool approved.

copilot.py --copilot PATH --project DIR --call 'bash={"command":"echo hi","description":"greet"}'
"""

import argparse

import driver
from driver import Launch
from messages_api import MessagesApi


def launch(args: argparse.Namespace, url: str) -> Launch:
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": url,
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "claude-sonnet-4.5",
        "COPILOT_ALLOW_ALL": "true",
    }
    return Launch(["-p", args.prompt], env)


if __name__ == "__main__":
    driver.main(driver.options("copilot", __doc__), MessagesApi, launch)
