"""The Unix sockets that the `socket` grant names."""

from . import _host


def call(name: str, request: str | bytes) -> bytes:
    """Sends one request and returns the reply."""
    return bytes(_host.call("socket", "call", name, _host.as_bytes(request)))
