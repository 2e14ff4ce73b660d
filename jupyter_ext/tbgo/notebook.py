"""The magic as functions, shaped like `tensorboard.notebook`. They raise `tbgo.Error`."""

from __future__ import annotations

import os
import shlex

from tbgo import _control, _pictures

__all__ = ["display", "list", "start"]


def start(args_string: str = "") -> None:
    """Do what `%tbgo ARGS` does, such as `start("--logdir logs")`."""
    reply = _control.call(os.path.expandvars(args_string))
    if _control.in_kernel():
        from IPython.display import publish_display_data

        publish_display_data(reply["data"], metadata=reply.get("metadata"))
        if "picture" in reply:
            _pictures.show(reply["picture"], reply["socket"])
    else:
        print(reply["data"]["text/plain"])


def display(port: int | None = None, height: int | None = None, *, board: str | None = None) -> None:
    """Show the latest board again, or the one with this id or directory. Boards have no `port`; it is ignored."""
    args = ["display", *([board] if board else [])]
    for flag, value in ("--port", port), ("--height", height):
        if value is not None:
            args += [flag, str(value)]
    start(shlex.join(args))


def list() -> None:
    """Print the open boards."""
    print(_control.call("list")["data"]["text/plain"])
