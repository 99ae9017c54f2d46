#!/usr/bin/env python3
"""Drive Codex CLI, from the npm package @openai/codex, with every tool approved and every hook trusted.

    codex.py --codex PATH --project DIR --call 'exec_command={"cmd":"echo hi"}'

A tool that takes plain text, as apply_patch and code mode's exec do, gets it from the call's `input`. A tool in a
namespace is written NAMESPACE.TOOL.
"""

import argparse
import json

import driver
from driver import Json, Launch, Model


class ResponsesApi(Model):
    def respond(self, path: str, request: Json) -> list[Json] | None:
        if path != "/responses":
            return None
        for sent in request["input"]:
            self.record(sent)
        item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        # In code mode the tools are an item of the input.
        tools = request.get("tools") or [sent for sent in request["input"] if "tools" in sent]
        if call := self.next_call({"tools": tools}):
            call_id, name, arguments = call
            item = {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}
            if "input" in arguments:
                item = {"type": "custom_tool_call", "call_id": call_id, "name": name, "input": arguments["input"]}
            if "." in name:
                item["namespace"], item["name"] = name.split(".")
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{self.requests}"}},
        ]

    def record(self, item: Json) -> None:
        content = item.get("output") or item.get("content") or ""
        text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
        if "output" in item:
            self.saw_result(item["call_id"], text)
        elif item.get("role") in ("user", "developer"):
            self.saw_text(text)


def launch(args: argparse.Namespace, url: str) -> Launch:
    provider = f'model_providers.mock={{name="mock",base_url="{url}",wire_api="responses"}}'
    arguments = ["exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"]
    arguments += ["-c", provider, "-c", "model_provider=mock", "--model", args.model]
    return Launch(arguments, {}, args.prompt)


if __name__ == "__main__":
    parser = driver.options("codex", __doc__)
    parser.add_argument("--model", default="gpt-5.5", help="the client's other models call tools from a script")
    driver.main(parser, ResponsesApi, launch)
