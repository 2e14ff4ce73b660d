"""Causes each ending on a real Slurm, and looks at `tbgo jobs`."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from typing import Any

import pytest

from one_node import NODE, running_slurm, slurm
from support import ROOT, Account, wait_for

TRAIN = f"{sys.executable} -u {ROOT}/tests/cluster/train.py"


def rows(account: Account, directory: str = "runs", **env: str) -> dict[str, dict[str, Any]]:
    command = [account.binary, "jobs", directory, "--json"]
    listed = subprocess.check_output(command, env=account.env | env, cwd=account.home, stderr=subprocess.DEVNULL)
    return {row["job"]: row for row in json.loads(listed)}


@pytest.mark.usefixtures("network")
@pytest.mark.parametrize("accounting", [True, False], ids=["with accounting", "without accounting"])
def test_each_ending_gets_its_row(account: Account, accounting: bool) -> None:
    account.env["PYTHONPATH"] = str(ROOT / "tests/python")
    (account.home / "elsewhere/deep").mkdir(parents=True)

    def submit(script: str, *options: str) -> str:
        return slurm(account, "sbatch", "--parsable", "--time=10", *options, "--wrap", script)

    def await_step(job: str, step: int) -> None:
        wait_for(lambda: f"step {step}/" in (account.home / f"slurm-{job}.out").read_text(), f"job {job} to train")

    def await_end(*jobs: str) -> None:
        deadline = time.monotonic() + 180
        while slurm(account, "squeue", "--noheader", "--jobs", ",".join(jobs)):
            assert time.monotonic() < deadline
            time.sleep(0.5)

    with running_slurm(account, accounting=accounting, first_job=48210):
        timed_out = submit(f"srun {TRAIN} long 5000", "--time=1")
        finished = submit(f"{TRAIN} good 5 retry")
        masked = submit(f"{TRAIN} masked 50 crash; echo Training complete")
        typo = submit(f"{sys.executable} missing.py")
        silent = submit("exit 3", "--output=elsewhere/deep/result.txt")
        memory = submit(f"{TRAIN} big 50 leak", "--mem=200M")
        cancelled = submit(f"srun tbgo run -- {TRAIN} wrapped 5000")
        requeued = submit(f"{TRAIN} again 25", "--open-mode=append")
        array = submit("test $SLURM_ARRAY_TASK_ID = 0", "--array=0-1")
        pending = submit("true", "--begin=now+1hour")

        await_step(requeued, 2)
        slurm(account, "scontrol", "requeue", requeued)
        await_step(timed_out, 10)
        live = rows(account)
        assert (live[timed_out]["outcome"], live[pending]["outcome"]) == ("running", "pending")
        assert "the time limit comes first" in live[timed_out]["forecast"]
        assert 30 < live[timed_out]["step_at_limit"] <= 60
        assert "of 300 MB" in live[cancelled]["usage"]

        slurm(account, "scancel", "--signal=USR1", cancelled)
        output = account.home / f"slurm-{cancelled}.out"
        wait_for(lambda: "warned" in output.read_text(), "the warning signal")
        await_step(cancelled, output.read_text().count("step ") + 2)
        assert output.read_text().count("warned") == 1
        slurm(account, "scancel", cancelled)
        await_end(timed_out, finished, masked, typo, silent, memory, cancelled, requeued, array)

        preempted = submit(f"{TRAIN} spare 5000", "--partition=scavenge")
        await_step(preempted, 1)
        unlucky = submit(f"{TRAIN} unlucky 5000", "--cpus-per-task=16", "--no-requeue")
        await_step(unlucky, 1)
        slurm(account, "scontrol", "update", f"nodename={NODE}", "state=down", "reason=test")
        wait_for(lambda: "NODE FAILURE" in (account.home / f"slurm-{unlucky}.out").read_text(), "the node's failure")

        # These can be told from the files alone.
        wanted = {
            timed_out: ("timed out", "TIME LIMIT", ["long"]),
            finished: ("finished", "", ["good"]),
            masked: ("failed", "ValueError: the shapes do not match", ["masked"]),
            typo: ("failed", "can't open file", []),
            memory: ("out of memory", "memory limit", ["big"]),
            cancelled: ("cancelled", "CANCELLED", ["wrapped"]),
            requeued: ("finished", "", ["again"]),
            preempted: ("preempted", "PREEMPTION", ["spare"]),
            unlucky: ("node failure", "NODE FAILURE", ["unlucky"]),
        }
        only_slurm_knows = {
            silent: ("failed", "FAILED", []),
            f"{array}_0": ("finished", "", []),
            f"{array}_1": ("failed", "FAILED", []),
            pending: ("pending", "BeginTime", []),
        }
        asked, unasked = rows(account), rows(account, TBGO_NO_SCHEDULER="1")
        slurm(account, "scancel", pending)
        account.tbgo("archive", "runs", "-o", "kept/logs")
        archived = rows(account, "kept/logs", TBGO_NO_SCHEDULER="1")
        for listed, endings in [(asked, wanted | only_slurm_knows), (unasked, wanted), (archived, wanted)]:
            for job, (outcome, reason, runs) in endings.items():
                assert (listed[job]["outcome"], listed[job]["runs"]) == (outcome, runs), listed[job]
                assert reason in listed[job]["reason"]
            assert listed[requeued]["attempts"] == 2
        assert asked[silent]["output"] == "../elsewhere/deep/result.txt"
        assert (unasked[f"{array}_1"]["outcome"], archived[f"{array}_1"]["outcome"]) == ("unknown", "failed")
        assert ("of 300 MB" in asked[finished].get("efficiency", "")) == accounting
