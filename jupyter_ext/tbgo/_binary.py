"""Finds the Go binary that was installed with this package."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path


class Error(RuntimeError):
    """tbgo could not do what was asked; the message says why."""


def find_binary() -> str:
    """Return the binary's path. A kernel's PATH often lacks its own environment, so that is tried last."""
    chosen = os.environ.get("TBGO_BINARY")
    for candidate in [chosen] if chosen else _candidates():
        if found := shutil.which(candidate):
            return os.path.abspath(found)
    if chosen:
        raise Error(f"TBGO_BINARY names {chosen}, which is not an executable file")
    raise Error("the tbgo program is missing; install the package again, or set TBGO_BINARY to its path")


def _candidates() -> Iterator[str]:
    with contextlib.suppress(metadata.PackageNotFoundError):
        yield from (str(file.locate()) for file in metadata.files("tbgo") or [] if file.name == "tbgo")
    yield str(Path(__file__).parent.parent / "bin" / "tbgo")  # pip install --target
    yield "tbgo"
