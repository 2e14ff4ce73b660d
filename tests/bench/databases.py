"""What MLflow's SQLite store costs: memory for many runs, and the work of one commit.

databases.py TBGO...
"""

import json
import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

START, TOKEN = 1_700_000_000_000, "benchmark-token"
SCHEMA = """
create table experiments (experiment_id integer primary key, name text, lifecycle_stage text);
create table runs (run_uuid text, name text, status text,
    start_time bigint, end_time bigint, lifecycle_stage text, artifact_uri text, experiment_id integer);
create table params (key text, value text, run_uuid text);
create table tags (key text, value text, run_uuid text);
create table metrics (key text, value float, timestamp bigint, run_uuid text, step bigint, is_nan boolean);
insert into experiments values (1, 'study', 'active');
"""
COUNT = "with recursive i(n) as (select 0 union all select n + 1 from i where n + 1 < {}) "


def write(path: Path, runs: int, params: int, points: int) -> None:
    """Give each run five tags, and its points in five metrics."""
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        for table, each, row in (
            (
                "runs",
                1,
                f"printf('%032x', n), 'r' || n, 'FINISHED', {START}, {START} + 30000, 'active', 'artifacts', 1",
            ),
            ("params", params, f"'p' || (n % {params}), n % 7, printf('%032x', n / {params})"),
            ("tags", 5, "'mlflow.tag' || (n % 5), 'value', printf('%032x', n / 5)"),
            (
                "metrics",
                points,
                f"'loss' || (n % 5), 1.0 / (n + 1), {START} + n % {points}, "
                f"printf('%032x', n / {points}), n % {points} / 5, 0",
            ),
        ):
            db.execute(f"{COUNT.format(runs * each)} insert into {table} select {row} from i")


class Viewer:
    def __init__(self, pid: int, port: int) -> None:
        self.proc, self.port = Path(f"/proc/{pid}"), port

    def state(self, **params: int) -> tuple[int, int]:
        """Return the version, and the number of runs."""
        headers = {"Authorization": f"token {TOKEN}", "Content-Type": "application/json"}
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}/api/call/board.state", json.dumps(params).encode(), headers
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            state = json.load(reply)
        return state["version"], len(state["runs"] or [])

    def figure(self, file: str, name: str) -> int:
        return next(
            int(line.split()[1]) for line in (self.proc / file).read_text().splitlines() if line.startswith(name)
        )

    def cpu(self) -> float:
        return sum(map(int, (self.proc / "stat").read_text().rpartition(")")[2].split()[11:13])) / os.sysconf(
            "SC_CLK_TCK"
        )


@contextmanager
def loaded(tbgo: str, folder: Path, runs: int) -> Iterator[Viewer]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --max_memory 256MB --no_cache".split()
    with tempfile.TemporaryDirectory() as home:
        env = dict(os.environ, TBGO_TOKEN=TOKEN, XDG_STATE_HOME=home, XDG_RUNTIME_DIR=home)
        with subprocess.Popen(
            [tbgo, "--logdir", folder, *flags], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:
                time.sleep(2)
                viewer = Viewer(process.pid, port)
                assert viewer.state(loaded=True)[1] == runs
                yield viewer
            finally:
                process.terminate()


def commit_cost(tbgo: str, folder: Path, runs: int) -> str:
    commits = 20
    with loaded(tbgo, folder, runs) as viewer, closing(sqlite3.connect(folder / "mlflow.db")) as db:
        time.sleep(2)
        version = viewer.state()[0]
        cpu, read = viewer.cpu(), viewer.figure("io", "rchar")
        for _ in range(commits):
            now = int(time.time() * 1000)
            with db:
                db.execute("insert into metrics values ('loss0', 0.5, ?, printf('%032x', 0), ?, 0)", (now, now - START))
            version = viewer.state(since=version)[0]
            time.sleep(0.5)
        cpu, read = viewer.cpu() - cpu, viewer.figure("io", "rchar") - read
        return f"{cpu / commits * 1000:.0f} ms and {read / commits / 1e6:.1f} MB read"


if __name__ == "__main__":
    for runs, params, points in ((20_000, 50, 25), (100, 50, 10_000), (1000, 50, 10_000)):
        with tempfile.TemporaryDirectory() as name:
            write(Path(name) / "mlflow.db", runs, params, points)
            for tbgo in sys.argv[1:]:
                if points < 100:
                    with loaded(tbgo, Path(name), runs) as viewer:
                        print(f"{tbgo}, {runs} runs: {viewer.figure('status', 'VmHWM') >> 10} MB", flush=True)
                else:
                    print(
                        f"{tbgo}, a commit to {runs * points} rows: {commit_cost(tbgo, Path(name), runs)}", flush=True
                    )
