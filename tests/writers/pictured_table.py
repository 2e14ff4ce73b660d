"""Logs a table with one red picture with a real writer, into the working directory.

pictured_table.py mlflow|wandb|parquet
"""

import io
import os
import shutil
import sys
from pathlib import Path

os.environ |= {
    "WANDB_MODE": "offline",
    "WANDB_ERROR_REPORTING": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ALLOW_FILE_STORE": "true",
}

from PIL import Image

PICTURE = Image.new("RGB", (37, 20), "red")


def with_mlflow() -> None:
    import mlflow

    mlflow.set_tracking_uri(Path("mlruns").absolute().as_uri())
    with mlflow.start_run(run_name="first"):
        mlflow.log_table({"prompt": ["red"], "picture": [mlflow.Image(PICTURE)]}, "samples.json")


def with_wandb() -> None:
    """Leave the table's files as an upload does: in W&B's cache, and no longer in its staging folder."""
    import wandb
    from wandb.sdk.artifacts.artifact_file_cache import get_artifact_file_cache
    from wandb.sdk.artifacts.staging import get_staging_dir
    from wandb.sdk.lib.hashutil import md5_file_b64

    with wandb.init(project="toy", name="first") as run:
        run.log({"samples": wandb.Table(["prompt", "picture"], [["red", wandb.Image(PICTURE)]])})
    for staged in Path(get_staging_dir()).iterdir():
        cached, _, _ = get_artifact_file_cache().check_digest_obj_path(md5_file_b64(staged), staged.stat().st_size)
        Path(cached).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, cached)


def as_parquet() -> None:
    """Store the picture as Hugging Face's datasets do."""
    import pyarrow
    import pyarrow.parquet

    encoded = io.BytesIO()
    PICTURE.save(encoded, "PNG")
    table = pyarrow.table({"prompt": ["red"], "picture": [{"bytes": encoded.getvalue(), "path": "red.png"}]})
    Path("first/completions").mkdir(parents=True)
    pyarrow.parquet.write_table(table, "first/completions/completions_00001.parquet")


{"mlflow": with_mlflow, "wandb": with_wandb, "parquet": as_parquet}[sys.argv[1]]()
