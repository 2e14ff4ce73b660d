"""Brings a notebook's pictures up to date as Jupyter saves it. After a reload, no kernel can reach those outputs."""

from __future__ import annotations

import contextlib
from typing import Any

from tbgo import _control
from tbgo._binary import Error

# Jupyter does nothing else while it waits.
_TIMEOUT_SECONDS = 2


class SaveHook:
    """A pre-save hook for the outputs that this Jupyter's own tbgo made."""

    def __init__(self, name: str, socket: str) -> None:
        self._name, self._socket = name, socket
        # By id, what stands in for the older picture that a reloaded page keeps sending.
        self._latest: dict[str, dict[str, Any]] = {}

    def __call__(self, model: dict[str, Any], **_: object) -> None:
        if model.get("type") != "notebook":
            return
        cells = (model.get("content") or {}).get("cells", [])
        outputs = [output for cell in cells for output in cell.get("outputs", []) if self._is_own(output)]
        if not outputs:
            return
        lines = [output["metadata"]["tbgo"]["refresh"] for output in outputs]
        with contextlib.suppress(Error):  # The pictures stay as they were last saved.
            updates = _control.ask(self._socket, {"follow": lines}, _TIMEOUT_SECONDS).get("updates", [])
            for output in outputs:
                self._latest.pop(output["metadata"]["tbgo"]["id"], None)
            self._latest |= {picture["id"]: picture for picture in updates}
        for output in outputs:
            if picture := self._latest.get(output["metadata"]["tbgo"]["id"]):
                output.update(data=picture["data"], metadata=picture["metadata"])

    def _is_own(self, output: dict[str, Any]) -> bool:
        return bool(output.get("metadata", {}).get("tbgo", {}).get("hook") == self._name)
