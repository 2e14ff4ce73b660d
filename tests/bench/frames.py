"""Times tbgo.scalars beside tbparse on one directory, and checks that their values are equal."""

import os
import sys
import tempfile
import time

import pandas
import tbparse

import tbgo

TARGET = 30


def timed(name, read):
    start = time.perf_counter()
    frame = read()
    seconds = time.perf_counter() - start
    print(f"{name:<22}{len(frame):>11,} points {seconds:8.2f} s {frame.memory_usage(deep=True).sum() / 2**20:7.0f} MB")
    return frame, seconds


def in_order(frame):
    frame = frame[["run", "tag", "step", "wall_time", "value"]].astype({"run": str, "tag": str})
    return frame.sort_values(["run", "tag", "step"], ignore_index=True)


def main(logdir):
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        ours, cold = timed("tbgo.scalars", lambda: tbgo.scalars(logdir))
        timed("tbgo.scalars, cached", lambda: tbgo.scalars(logdir))
    columns = {"dir_name", "wall_time"}
    theirs, slow = timed("tbparse", lambda: tbparse.SummaryReader(logdir, extra_columns=columns).scalars)
    theirs = theirs.rename(columns={"dir_name": "run"})
    pandas.testing.assert_frame_equal(in_order(ours), in_order(theirs), check_exact=True)
    print(f"The values are equal. Without its cache, tbgo is {slow / cold:.0f} times as fast; the target is {TARGET}.")
    return slow / cold < TARGET


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
