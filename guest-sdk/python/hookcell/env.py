"""The variables that the `env` grant names."""

from ._host import call


def get(name: str) -> str | None:
    """None if it is not set. Unlike `os.environ`, this raises `Refused` for one that is not granted."""
    value: str | None = call("env", "get", name)
    return value
