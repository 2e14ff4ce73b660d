"""Keeps the pictures beside a notebook's frames current, so that the saved notebook has the results."""

from __future__ import annotations

import functools
import queue
import threading
from typing import Any

from tbgo import _control
from tbgo._binary import Error

# Seconds between looks after a cell starts or ends. Together they outlast a writer's two minutes of buffering.
_PAUSES = (0.3, 2, 8, 20, 45, 60)


class _Follower:
    """Asks for new pictures in a thread, so that no cell waits for them. The server decides which are followed."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._publisher = shell.display_pub  # %%capture swaps the shell's own.
        self._followed: dict[str, list[str]] = {}  # By control socket, the lines that ask for its pictures.
        self._added: queue.SimpleQueue[tuple[str, str]] = queue.SimpleQueue()
        self._asking = threading.Lock()
        self._woken = threading.Event()
        self._cell_runs = True
        shell.events.register("pre_run_cell", self._cell_starts)
        shell.events.register("post_run_cell", self._cell_ends)
        threading.Thread(target=self._follow, name="tbgo pictures", daemon=True).start()

    def add(self, picture: dict[str, Any], socket: str) -> None:
        _publish(self._shell.display_pub, picture, update=False)
        if picture["refresh"]:
            self._added.put((socket, picture["refresh"]))
            self._woken.set()

    def _cell_starts(self, _: object) -> None:
        self._cell_runs = True
        self._woken.set()

    def _cell_ends(self, _: object) -> None:
        self._cell_runs = False
        if self._unattended():
            self._refresh(thorough=True)
        self._woken.set()

    def _unattended(self) -> bool:
        """Tell nbconvert and papermill, which hear nothing between cells and end the kernel after the last."""
        request = getattr(self._shell, "parent_header", None) or {}
        return request.get("content", {}).get("allow_stdin") is False

    def _follow(self) -> None:
        looks = 0
        while True:
            resting = looks >= len(_PAUSES) and not self._cell_runs
            if self._woken.wait(None if resting else _PAUSES[min(looks, len(_PAUSES) - 1)]):
                self._woken.clear()
                looks = 0
                continue
            looks += 1
            if self._cell_runs or not self._unattended():
                self._refresh(thorough=False)

    def _refresh(self, *, thorough: bool) -> None:
        with self._asking:
            while not self._added.empty():
                socket, line = self._added.get()
                self._followed.setdefault(socket, []).append(line)
            for socket, lines in self._followed.items():
                try:
                    request = {"follow": lines, "thorough": thorough}
                    reply = _control.ask(socket, request, seconds=len(lines) * _control.TIMEOUT_SECONDS)
                except Error:  # The server is restarting. The pictures stay.
                    continue
                lines[:] = reply["follow"]
                for picture in reply.get("updates", []):
                    _publish(self._publisher, picture, update=True)


def _publish(publisher: Any, picture: dict[str, Any], *, update: bool) -> None:
    publisher.publish(picture["data"], picture.get("metadata"), transient={"display_id": picture["id"]}, update=update)


@functools.cache
def _follower() -> _Follower:
    from IPython.core.getipython import get_ipython

    return _Follower(get_ipython())


def show(picture: dict[str, Any], socket: str) -> None:
    """Give a picture its place in the running cell's output, and keep it current."""
    _follower().add(picture, socket)
