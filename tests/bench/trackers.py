"""Times tbgo on a large .wandb file and a large CSV, beside the readers that users have.

    trackers.py TBGO DIR OLD_WANDB

DIR keeps the logs for the next time. OLD_WANDB is a folder with a wandb that still has its reader in Python.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

WANDB_ROWS, CSV_BYTES, MEMORY_MB = 1_000_000, 10**9, 256
OFFLINE = {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false", "WANDB_SILENT": "true"}

# Each prints its last loss, and the seconds and CPU seconds that it took after its imports.
WANDB_READER = """
import json, sys, time
from wandb.proto.wandb_internal_pb2 import Record
from wandb.sdk.internal.datastore import DataStore
began, store, columns = (time.perf_counter(), time.process_time()), DataStore(), {}
store.open_for_scan(sys.argv[1])
while (data := store.scan_data()) is not None:
    for item in Record.FromString(data).history.item:
        columns.setdefault(item.key or ".".join(item.nested_key), []).append(json.loads(item.value_json))
print(columns["loss"][-1], time.perf_counter() - began[0], time.process_time() - began[1])
"""
CSV_READER = """
import sys, time, pandas
began = time.perf_counter(), time.process_time()
print(pandas.read_csv(sys.argv[1])["loss"].iloc[-1], time.perf_counter() - began[0], time.process_time() - began[1])
"""


class Reading(NamedTuple):
    loss: float
    seconds: float
    cpu: float
    megabytes: float


def write_wandb(folder: Path) -> None:
    os.environ.update(OFFLINE)
    import wandb

    with wandb.init(dir=folder) as run:
        for _ in range(WANDB_ROWS):
            run.log({"loss": random.random(), "accuracy": random.random(), "lr": 0.001})


def write_csv(folder: Path) -> None:
    """Write as Keras and Lightning do: with the csv module, and every digit of a float."""
    with open(folder / "metrics.csv", "w", newline="") as file:
        rows, step = csv.writer(file), 0
        rows.writerow(["epoch", "step", "loss", *(f"metric_{i}" for i in range(7))])
        while file.tell() < CSV_BYTES:
            rows.writerows([i // 10_000, i, *[random.random() for _ in range(8)]] for i in range(step, step + 10_000))
            step += 10_000


def measure(command: list, **env: str) -> tuple[str, float, float, float]:
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | OFFLINE | env) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return output, time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def read_with_tbgo(binary: str, folder: Path, cache: str) -> Reading:
    command = [binary, "ls", folder, "--tags", "^loss$", "--json", "--max_memory", f"{MEMORY_MB}MB"]
    output, *costs = measure(command, XDG_CACHE_HOME=cache, TBGO_NO_SCHEDULER="1")
    return Reading(json.loads(output)[0]["tags"][0]["last"]["value"], *costs)


def race(binary: str, folder: Path, pattern: str, script: str, target: float, **env: str) -> bool:
    (log,) = folder.glob(pattern)
    output, _, _, megabytes = measure([sys.executable, "-c", script, log], **env)
    theirs = Reading(*map(float, output.split()), megabytes)
    with tempfile.TemporaryDirectory(dir=folder.parent) as cache:
        cold, cached = read_with_tbgo(binary, folder, cache), read_with_tbgo(binary, folder, cache)
    print(f"{log.name}, {log.stat().st_size / 1e6:.0f} MB, at a load average of {os.getloadavg()[0]:.1f}")
    for name, reading in {"Python": theirs, "tbgo": cold, "tbgo, cached": cached}.items():
        assert abs(reading.loss - theirs.loss) < 1e-12, name
        print(f"  {name:<14}{reading.seconds:8.2f} s {reading.cpu:8.2f} s of CPU {reading.megabytes:7.0f} MB")
    ratio, share = theirs.seconds / cold.seconds, cached.seconds / cold.seconds
    print(f"  tbgo is {ratio:.1f} times as fast ({theirs.cpu / cold.cpu:.1f} by CPU); the target is {target}.")
    print(f"  Reopening takes {share:.3f} of that time ({cached.cpu / cold.cpu:.3f} by CPU); the target is 0.1.")
    return ratio >= target and share < 0.1 and max(cold.megabytes, cached.megabytes) <= MEMORY_MB


def main(binary: str, base: str, old_wandb: str) -> bool:
    random.seed(1)
    folders = {Path(base, "wandb"): write_wandb, Path(base, "csv"): write_csv}
    for folder, write in folders.items():
        if not (folder / "written").exists():
            folder.mkdir(parents=True)
            # A child's peak memory starts at its parent's, so the writers get a process of their own.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write, folder).result()
            (folder / "written").touch()
    met = [
        race(binary, Path(base, "wandb"), "wandb/offline-*/*.wandb", WANDB_READER, 20, PYTHONPATH=old_wandb),
        race(binary, Path(base, "csv"), "metrics.csv", CSV_READER, 1),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
