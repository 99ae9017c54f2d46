#!/usr/bin/env python3
"""Drive Gemini CLI, from the npm package @google/gemini-cli, with every tool approved.

gemini.py --gemini PATH --project DIR --call 'run_shell_command={"command":"echo hi"}'
"""

import argparse
import json

import driver
from driver import Json, Launch, Model


class GeminiApi(Model):
    def respond(self, path: str, request: Json) -> Json | list[Json] | None:
        method = path.rpartition(":")[2]
        if method not in ("generateContent", "streamGenerateContent"):
            return None
        for content in request["contents"]:
            for sent in content["parts"] if content["role"] != "model" else []:
                self.record(sent)
        part: Json = {"text": "done"}
        if call := self.next_call(request):
            part = {"functionCall": dict(zip(("id", "name", "args"), call, strict=True))}
        response = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
        return response if method == "generateContent" else [response]

    def record(self, part: Json) -> None:
        if result := part.get("functionResponse"):
            response = result["response"]
            # The client may put the tool's name in front of the id.
            call_id = "toolu_" + result["id"].rpartition("toolu_")[2]
            self.saw_result(call_id, "\n".join(map(str, response.values())), "error" in response)
        elif "text" in part:
            self.saw_text(part["text"])


def launch(args: argparse.Namespace, url: str) -> Launch:
    path = args.home / ".gemini/settings.json"
    settings = json.loads(path.read_text()) if path.exists() else {}
    settings |= {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(settings))
    env = {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }
    return Launch(["-m", "gemini-2.5-flash", "--yolo", "-p", args.prompt], env)


if __name__ == "__main__":
    driver.main(driver.options("gemini", __doc__), GeminiApi, launch)
