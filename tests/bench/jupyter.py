"""Times what a cluster user waits for: the start, a link, the magic and the end. Run `make bench-jupyter`."""

from __future__ import annotations

import contextlib
import os
import socket
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from support import Account, Jupyter, fetch_json, free_port, log_run

ROUNDS = 7
times: dict[str, list[float]] = defaultdict(list)


def until(name: str, action: Callable[[], object], condition: Callable[[], object] = lambda: True) -> None:
    started = time.perf_counter()
    action()
    while not condition():
        time.sleep(0.001)
    times[name].append(time.perf_counter() - started)


def answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0 and fetch_json(url(port), "t") is not None


def url(port: int) -> str:
    return f"http://127.0.0.1:{port}/data/runs"


def standalone(account: Account, name: str, poll_only: str) -> None:
    port, started = free_port(), []
    env = {"TBGO_TOKEN": "t", "TBGO_POLL_ONLY": poll_only}
    until(
        "start to first answer",
        lambda: started.append(account.start(account.binary, "--port", port, **env)[0]),
        lambda: answers(port),
    )
    target = log_run(account.home / name)
    time.sleep(1.3)  # so that the first look is over
    until(
        "ln -s to its run" + (", without notifications" if poll_only else ""),
        lambda: (account.tf_logs / name).symlink_to(target),
        lambda: name in fetch_json(url(port), "t"),
    )
    until("SIGTERM to exit", started[0].terminate, lambda: started[0].poll() is not None)


def magic(account: Account) -> None:
    jupyter = Jupyter(account)
    with jupyter.kernel() as kernel:
        until("first %tbgo, which starts the server", lambda: kernel.run("%tbgo --logdir logs").frame)
        until("%tbgo again", lambda: kernel.run("%tbgo --logdir logs").frame)
    jupyter.process.terminate()
    jupyter.process.wait()


with tempfile.TemporaryDirectory(prefix="tbgo", dir="/tmp", ignore_cleanup_errors=True) as base:
    user = Account(Path(base), os.path.abspath(sys.argv[1]))
    try:
        for index in range(ROUNDS):
            standalone(user, f"notified{index}", "")
            standalone(user, f"polled{index}", "1")
            magic(user)
    finally:
        with contextlib.redirect_stdout(None):
            user.close()

for what, seconds in times.items():
    print(f"{what:45} median {statistics.median(seconds) * 1000:6.0f} ms, worst {max(seconds) * 1000:6.0f} ms")
print(f"load average {os.getloadavg()[0]:.1f}")
