"""Keeps the pictures beside a notebook's frames current, so that the saved notebook has the results."""

from __future__ import annotations

import functools
import threading
from typing import Any

from tbgo import _control
from tbgo._binary import Error

_MOST_FOLLOWED = 8
# Seconds between looks after a cell starts or ends. Together they outlast a writer's two minutes of buffering.
_PAUSES = (0.3, 2, 8, 20, 45, 60)


class _Follower:
    """Asks for new pictures in a thread, so that no cell waits for them."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._publisher = shell.display_pub  # %%capture swaps the shell's own.
        self._lines: dict[str, tuple[str, str]] = {}  # By display id: the control socket, and what to ask it.
        self._asking = threading.Lock()
        self._stirred = threading.Event()
        self._cell_runs = True
        shell.events.register("pre_run_cell", self._cell_starts)
        shell.events.register("post_run_cell", self._cell_ends)
        threading.Thread(target=self._follow, name="tbgo pictures", daemon=True).start()

    def add(self, picture: dict[str, Any], socket: str) -> None:
        self._shell.display_pub.publish(picture["data"], transient={"display_id": picture["id"]})
        self._lines.pop(picture["id"], None)
        self._lines[picture["id"]] = socket, picture["refresh"]
        for old in list(self._lines)[:-_MOST_FOLLOWED]:
            self._lines.pop(old, None)
        self._stirred.set()

    def _cell_starts(self, _: object) -> None:
        self._cell_runs = True
        self._stirred.set()

    def _cell_ends(self, _: object) -> None:
        self._cell_runs = False
        if self._unattended():
            self._refresh(" thorough")
        self._stirred.set()

    def _unattended(self) -> bool:
        """Tell nbconvert and papermill, which hear nothing between cells and end the kernel after the last."""
        request = getattr(self._shell, "parent_header", None) or {}
        return request.get("content", {}).get("allow_stdin") is False

    def _follow(self) -> None:
        looks = 0
        while True:
            resting = looks >= len(_PAUSES) and not self._cell_runs
            if self._stirred.wait(None if resting else _PAUSES[min(looks, len(_PAUSES) - 1)]):
                self._stirred.clear()
                looks = 0
                continue
            looks += 1
            if self._cell_runs or not self._unattended():
                self._refresh("")

    def _refresh(self, manner: str) -> None:
        with self._asking:
            for display_id, asked in list(self._lines.items()):
                socket, line = asked
                try:
                    picture = _control.ask(socket, line + manner).get("picture")
                except Error:  # The board was stopped, or the server is restarting. The picture stays.
                    continue
                if not picture or self._lines.get(display_id) is not asked:
                    continue
                self._lines[display_id] = socket, picture["refresh"]
                if picture.get("data"):
                    self._publisher.publish(picture["data"], transient={"display_id": display_id}, update=True)


@functools.cache
def _follower() -> _Follower:
    from IPython.core.getipython import get_ipython

    return _Follower(get_ipython())


def show(picture: dict[str, Any], socket: str) -> None:
    """Give a picture its place in the running cell's output, and keep it current."""
    _follower().add(picture, socket)
