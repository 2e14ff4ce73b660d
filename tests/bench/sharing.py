"""Measures reports, figures and notebook snapshots: sharing.py BINARY LOGDIR..."""

from __future__ import annotations

import contextlib
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from support import Account, Jupyter


def seconds(action: Callable[..., object], *args: object) -> float:
    started = time.perf_counter()
    action(*args)
    return time.perf_counter() - started


def measure(account: Account, logs: Path) -> None:
    for command, name in ("report", "report.html"), ("plot", "figure.png"):
        took = seconds(account.tbgo, command, logs, "--no_cache", "-o", name)
        print(f"{logs.name}: {command} {took:.1f} s, {(account.home / name).stat().st_size / 1e6:.1f} MB")
    with Jupyter(account).kernel() as kernel:

        def empty_cell() -> float:
            return statistics.median(seconds(kernel.run, "pass") for _ in range(30)) * 1000

        kernel.run("%tbgo list")
        before = empty_cell()
        magic = seconds(kernel.run, f"%tbgo --logdir {logs}") * 1000
        still = kernel.run(f"%tbgo --logdir {logs} --static")
        size = len(
            json.dumps([message["content"] for message in still.messages if message["msg_type"] == "display_data"])
        )
        print(
            f"{logs.name}: magic {magic:.0f} ms; empty cell {before:.1f} ms before, {empty_cell():.1f} ms after", end=""
        )
        print(f"; static picture {size / 1e3:.0f} kB")


def main() -> None:
    for logs in sys.argv[2:]:
        with tempfile.TemporaryDirectory(prefix="tbgo", dir="/tmp") as base:
            account = Account(Path(base), str(Path(sys.argv[1]).resolve()))
            try:
                measure(account, Path(logs).resolve())
            finally:
                with contextlib.redirect_stdout(None):
                    account.close()


if __name__ == "__main__":
    main()
