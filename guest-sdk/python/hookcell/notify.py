"""Desktop notifications, under the `notify` grant."""

from ._host import call


def send(title: str, body: str) -> None:
    call("notify", "send", title, body)
