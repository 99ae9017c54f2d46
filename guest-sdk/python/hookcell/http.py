"""Requests to the URL prefixes of the `http` grant."""

from collections.abc import Mapping
from dataclasses import dataclass
from json import dumps, loads
from typing import Any, Self

from ._host import Failed, as_bytes, call, interface


@dataclass(frozen=True)
class Response:
    status: int
    headers: list[tuple[str, str]]
    body: bytes

    def ok(self) -> Self:
        """Raises `Failed` unless the status is 2xx."""
        if self.status // 100 != 2:
            raise Failed(f"the server answered {self.status}")
        return self

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)

    def text(self) -> str:
        return self.body.decode(errors="replace")

    def json(self) -> Any:
        return loads(self.body)


def send(method: str, url: str, headers: Mapping[str, str] | None = None, body: str | bytes = b"") -> Response:
    request = interface("http").Request(method, url, list((headers or {}).items()), as_bytes(body))
    return Response(**vars(call("http", "send", request)))


def get(url: str, headers: Mapping[str, str] | None = None) -> Response:
    return send("GET", url, headers)


def post(url: str, json: Any, headers: Mapping[str, str] | None = None) -> Response:
    return send("POST", url, {"content-type": "application/json", **(headers or {})}, dumps(json))
