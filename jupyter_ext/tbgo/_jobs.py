"""What became of each job, as a pandas data frame."""

from __future__ import annotations

import html
import json
import os
import subprocess
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tbgo._binary import Error, find_binary
from tbgo._frames import Directory

if TYPE_CHECKING:
    import pandas

_PREFIX = "tbgo jobs: "
_WARNING = _PREFIX + "warning: "
_COLUMNS = [
    "job",
    "name",
    "outcome",
    "reason",
    "runs",
    "step",
    "total",
    "start",
    "end",
    "node",
    "attempts",
    "findings",
    "forecast",
    "usage",
    "efficiency",
    "output",
    "evidence",
]


def jobs(logdir: Directory | Iterable[Directory] = ".") -> pandas.DataFrame:
    """Return a row for each job, trouble first. The frame shows under a line that counts the outcomes.

    `logdir` may also be one output file. That line is `attrs["summary"]`, and times are in UTC.
    """
    try:
        import pandas
    except ImportError as error:
        raise Error("data frames need pandas; install it with `pip install pandas`") from error

    directories = [logdir] if isinstance(logdir, (str, os.PathLike)) else logdir
    command = [find_binary(), "jobs", "--json", "--with-summary", "--", *(os.fspath(each) for each in directories)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    lines = done.stderr.decode(errors="replace").splitlines()
    if done.returncode:
        causes = [line.removeprefix(_PREFIX) for line in lines if not line.startswith((_WARNING, "See `"))]
        raise Error("\n".join(causes) or f"tbgo ended early, with status {done.returncode}")
    for line in lines:
        warnings.warn(line.removeprefix(_WARNING), RuntimeWarning, stacklevel=2)

    listing = json.loads(done.stdout)
    summary: str = listing["summary"]
    rows = [job | {"findings": [found["text"] for found in job.get("findings", [])]} for job in listing["jobs"]]
    frame = pandas.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys(["step", "total", "attempts"], "Int64"))
    for column in ("start", "end"):
        frame[column] = pandas.to_datetime(frame[column].astype(float).round(), unit="s", utc=True)

    # A selection from it is a plain frame again, so the line never describes other rows than those below it.
    class Jobs(pandas.DataFrame):
        def __repr__(self) -> str:
            return f"{summary}\n{super().__repr__()}"

        def _repr_html_(self) -> str:
            return f"<p><b>{html.escape(summary)}</b></p>{self.to_html(max_rows=60, na_rep='', notebook=True)}"

        def __reduce__(self) -> tuple[type[pandas.DataFrame], tuple[pandas.DataFrame]]:
            return pandas.DataFrame, (pandas.DataFrame(self),)

    shown = Jobs(frame)
    shown.attrs["summary"] = summary
    return shown
