"""Logs one small experiment with a real tracker, into the working directory.

    trackers.py wandb|mlflow-sqlite|mlflow-files [GATE]

With GATE, it keeps logging a series `busy` as fast as it can until that file exists, and counts in busy.json.
"""

import io
import json
import os
import sys
import time
import wave
from pathlib import Path

os.environ |= {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "WANDB_X_TRANSACTION_LOG_FLUSH_INTERVAL": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
}

import numpy

STEPS = 20
ROWS = [[i, f"sample {i}", (i * 37 % 120) / 8] for i in range(120)]
COLUMNS = ["id", "text", "score"]
PAGE = "<script>document.title = 'ran'</script><b>bold</b>"


def loss(step):
    return 1 / (step + 3)


def picture(step):
    return (numpy.arange(256).reshape(16, 16) * (step + 1) % 256).astype("uint8")


def keep_busy(log):
    count = 0
    while len(sys.argv) > 2 and not Path(sys.argv[2]).exists():
        log(count)
        count += 1
    Path("busy.json").write_text(json.dumps({"count": count}))


def write_clip(path):
    with io.BytesIO() as data:
        with wave.open(data, "wb") as clip:
            clip.setparams((1, 2, 8000, 0, "NONE", ""))
            clip.writeframes((numpy.sin(numpy.arange(800) / 3) * 9000).astype("<i2").tobytes())
        Path(path).write_bytes(data.getvalue())
    return path


def with_wandb():
    import wandb

    about = {"project": "toy", "id": "abc123", "name": "first", "group": "trial", "notes": "A first try."}
    config = {"lr": 0.1, "model": {"depth": 3}, "hftoken": "PRIVATE-1", "store": "postgres://me:PRIVATE-2@db/x"}
    run = wandb.init(**about, config=config, settings=wandb.Settings(x_stats_sampling_interval=0.5))
    run.define_metric("val/*", step_metric="epoch")
    for step in range(STEPS):
        row = {"loss": loss(step), "nested": {"norm": float("nan") if step == 3 else step}}
        if step % 10 == 9:
            row |= {"epoch": step // 10, "val/acc": step / 20, "weights": wandb.Histogram([1, 2, 2, step])}
            row["picture"] = wandb.Image(picture(step), caption=f"at {step}")
        run.log(row, step=step)
    media = {"table": wandb.Table(COLUMNS, ROWS), "page": wandb.Html(PAGE), "clip": wandb.Audio(write_clip("clip.wav"))}
    run.log(media)
    print("first start, PRIVATE-3")

    def log(count):
        run.log({"busy": count})
        time.sleep(0.01)

    keep_busy(log)
    run.summary["final_score"] = 0.75
    run.finish(exit_code=3)

    with wandb.init(**about, config=config) as run:
        for step in range(15, 25):
            run.log({"loss": loss(step) / 2}, step=step)
        print("second start")


def with_mlflow(uri):
    import mlflow

    mlflow.set_tracking_uri(uri)
    mlflow.set_experiment("toy")
    with mlflow.start_run(run_name="dropped") as dropped:
        mlflow.log_metric("loss", 9)
    mlflow.delete_run(dropped.info.run_id)
    with mlflow.start_run(run_name="first"):
        mlflow.log_params({"lr": 0.1, "model": "small", "db": {"user": "me", "password": "PRIVATE-4"}})
        for step in range(STEPS):
            mlflow.log_metrics({"loss": loss(step), "nested/norm": float("nan") if step == 3 else step}, step=step)
        mlflow.log_metric("system/gpu_0_utilization_percentage", 80)
        mlflow.log_image(picture(9), key="picture", step=9, synchronous=True)
        mlflow.log_table(dict(zip(COLUMNS, map(list, zip(*ROWS, strict=True)), strict=True)), "table.json")
        with mlflow.start_run(run_name="child", nested=True):
            mlflow.log_metric("edge", float("-inf"))
        keep_busy(lambda count: mlflow.log_metric("busy", count, step=count))


if __name__ == "__main__":
    if sys.argv[1] == "wandb":
        with_wandb()
    else:
        with_mlflow({"mlflow-sqlite": "sqlite:///mlflow.db", "mlflow-files": "file:./mlruns"}[sys.argv[1]])
