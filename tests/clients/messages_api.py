"""A mock of Anthropic's Messages API, which both Claude Code and Copilot CLI can use."""

import json
from typing import Any

from driver import Json, Model


def blocks(content: Any) -> list[Json]:
    """Message content is either a string or a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


class MessagesApi(Model):
    def respond(self, path: str, request: Json) -> Json | list[Json] | None:
        if path != "/v1/messages":
            return None
        for sent in request["messages"]:
            for block in blocks(sent["content"]) if sent["role"] != "assistant" else []:
                self.record(block)
        call = self.next_call(request)
        answer: Json = {"type": "text", "text": "done"}
        if call:
            answer = {"type": "tool_use", **dict(zip(("id", "name", "input"), call, strict=True))}
        message = {
            "id": f"msg_{self.requests}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [answer],
            "stop_reason": "tool_use" if call else "end_turn",
            "usage": {"input_tokens": 10, "output_tokens": 1},
        }
        return stream(message) if request.get("stream") else message

    def record(self, block: Json) -> None:
        if block["type"] == "tool_result":
            text = "\n".join(b.get("text", f"[{b['type']}]") for b in blocks(block.get("content")))
            self.saw_result(block["tool_use_id"], text, bool(block.get("is_error")))
        elif block["type"] == "text":
            self.saw_text(block["text"])


def stream(message: Json) -> list[Json]:
    """A one-block message as server-sent events."""
    block = message["content"][0]
    if block["type"] == "text":
        start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        start = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]},
        {"type": "message_stop"},
    ]
