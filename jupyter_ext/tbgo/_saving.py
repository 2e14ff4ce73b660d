"""Keeps a notebook's pictures current as Jupyter saves or reads it. After a reload, no kernel can reach them."""

from __future__ import annotations

import contextlib
import hashlib
import inspect
import json
import os
import tempfile
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from tbgo import _control
from tbgo._binary import Error

# Jupyter does nothing else while it waits.
_TIMEOUT_SECONDS = 2
_KEPT_PICTURES = 64

_Json = dict[str, Any]


def _pictures_in(*cells: _Json) -> list[_Json]:
    return [output for cell in cells for output in cell.get("outputs", []) if "tbgo" in output.get("metadata", {})]


def _cells_in(model: _Json) -> list[_Json]:
    return list((model.get("content") or {}).get("cells", [])) if model.get("type") == "notebook" else []


def _about(picture: _Json) -> _Json:
    about: _Json = picture["metadata"]["tbgo"]
    return about


def _take_newer(outputs: list[_Json], pictures: list[_Json]) -> None:
    """Replace an output only by a later drawing of the same, so that a picture never goes back."""
    for output in outputs:
        for picture in pictures:
            mine, other = _about(output), _about(picture)
            if other.get("id") == mine.get("id") and other.get("time", 0) > mine.get("time", 0):
                output.update(data=picture["data"], metadata=picture["metadata"])


def _record_of(cell: _Json, output: _Json) -> Path:
    """Name the file with an output's newest drawing. Save As keeps the cell's id, and another notebook has its own."""
    base = os.environ.get("XDG_STATE_HOME", "")
    state = Path(base) if os.path.isabs(base) else Path.home() / ".local/state"
    key = json.dumps([cell.get("id"), _about(output).get("hook"), _about(output).get("id")])
    return state / "tbgo/pictures" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"


def _remember(record: Path, output: _Json) -> None:
    for folder in record.parent.parent, record.parent:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    # Markup must not pass from an untrusted copy of the notebook to the trusted one.
    data = {kind: value for kind, value in output["data"].items() if kind in ("image/png", "text/plain")}
    handle, partial = tempfile.mkstemp(dir=record.parent)
    try:
        with open(handle, "w", encoding="utf-8") as file:
            json.dump({"data": data, "metadata": output["metadata"]}, file)
        os.replace(partial, record)
    finally:
        Path(partial).unlink(missing_ok=True)
    for old in sorted(record.parent.iterdir(), key=os.path.getmtime)[:-_KEPT_PICTURES]:
        old.unlink()


class PictureKeeper:
    """Draws again the pictures that this Jupyter's own tbgo made, and protects all from an older one."""

    def __init__(self, name: str, socket: str) -> None:
        self._name, self._socket = name, socket

    def attach(self, manager: Any) -> None:
        """Follow what a contents manager saves, and what it reads."""
        manager.register_pre_save_hook(self._before_saving)
        read = manager.get

        async def when_read(model: Awaitable[_Json]) -> _Json:
            return self._after_reading(await model)

        # An export reads the file, which JupyterLab does not save first if it saw no change.
        def get(*args: Any, **options: Any) -> Any:
            model = read(*args, **options)
            return when_read(model) if inspect.isawaitable(model) else self._after_reading(model)

        manager.get = get

    def _after_reading(self, model: _Json) -> _Json:
        self._update(_cells_in(model), saving=False)
        return model

    def _before_saving(self, model: _Json, path: str, contents_manager: Any, **_: object) -> None:
        outputs = _pictures_in(*_cells_in(model))
        if not outputs:
            return
        # A reloaded page keeps sending the picture that it was opened with.
        with contextlib.suppress(OSError, ValueError, AttributeError):  # A new notebook has no file yet.
            saved = Path(contents_manager.root_dir, path.lstrip("/")).with_suffix(".ipynb")
            _take_newer(outputs, _pictures_in(*json.loads(saved.read_bytes()).get("cells", [])))
        self._update(_cells_in(model), saving=True)

    def _update(self, cells: list[_Json], *, saving: bool) -> None:
        own = [output for output in _pictures_in(*cells) if _about(output).get("hook") == self._name]
        if own:
            with contextlib.suppress(Error):  # The pictures stay as they are.
                request = {"follow": [_about(output)["refresh"] for output in own]}
                _take_newer(own, _control.ask(self._socket, request, _TIMEOUT_SECONDS).get("updates", []))
        # A copy under a new name has no file to ask, and its page may have outlasted the Jupyter that drew the picture.
        for cell in cells:
            for output in _pictures_in(cell):
                record, known = _record_of(cell, output), None
                with contextlib.suppress(OSError, ValueError):  # It has no record yet.
                    known = json.loads(record.read_bytes())
                    _take_newer([output], [known])
                if (saving or output in own) and (not known or _about(known) != _about(output)):
                    # A full home must not keep a notebook from being saved elsewhere.
                    with contextlib.suppress(OSError):
                        _remember(record, output)
