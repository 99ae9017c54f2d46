"""`urllib.request` goes through the `http` grant. Sockets are unsupported."""

import http.client
import io
import socket
import urllib.error
import urllib.request
import urllib.response
from typing import Any

from componentize_py_types import Err
from wit_world.imports import http as host_http

from . import host

# The host sets these itself.
HOSTS_HEADERS = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding"}


def install() -> None:
    socket.socket.__init__ = host.refusing("sockets; `urllib.request` works")  # type: ignore[method-assign]
    for name in ("create_connection", "getaddrinfo", "gethostbyname", "socketpair"):
        vars(socket)[name] = socket.socket.__init__
    vars(urllib.request).update(HTTPHandler=Handler, getproxies=dict, urlopen=urlopen)


class Handler(urllib.request.HTTPHandler):
    def http_open(self, req: urllib.request.Request) -> Any:
        headers = [(name, str(value)) for name, value in req.header_items() if name.lower() not in HOSTS_HEADERS]
        data: Any = req.data or b""
        body = data.read() if hasattr(data, "read") else bytes(data)
        try:
            reply = host_http.send(host_http.Request(req.get_method(), req.full_url, headers, body))
        except Err as error:
            raise urllib.error.URLError(error.value.value) from None
        message = http.client.HTTPMessage()
        for name, value in reply.headers:
            message[name] = value
        response = urllib.response.addinfourl(io.BytesIO(reply.body), message, req.full_url, reply.status)
        reason = http.client.responses.get(reply.status, "")
        vars(response).update(msg=reason, reason=reason, getheader=message.get, getheaders=message.items)
        return response

    https_open = http_open
    https_request = urllib.request.HTTPHandler.http_request


def urlopen(url: Any, data: Any = None, timeout: Any = None, *, context: Any = None) -> Any:
    return (vars(urllib.request)["_opener"] or urllib.request.build_opener()).open(url, data)
