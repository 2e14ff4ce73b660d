"""tbgo follows real W&B and MLflow writers while they log."""

from __future__ import annotations

import contextlib
import json
import shutil
import sqlite3
import sys

import pytest
from playwright.sync_api import expect

from support import ROOT, Account, fetch_json, log_point, wait_for
from test_browser import browse
from test_command_line import serve


@pytest.mark.parametrize(
    ("writer", "run"),
    [("wandb", "wandb/first"), ("mlflow-sqlite", "mlruns/toy/first"), ("mlflow-files", "mlruns/toy/first")],
)
def test_every_point_of_a_busy_writer_arrives_while_it_logs(account: Account, writer: str, run: str) -> None:
    gate = account.temp / "gate"
    _, _, link = serve(account, "--logdir", ".", "--samples_per_plugin", "scalars=0")
    url, token = link.split("#token=")
    process, _ = account.start(sys.executable, ROOT / "tests/writers/trackers.py", writer, gate)

    def busy(route: str = f"{url}data/plugin/scalars/scalars?run={run}&tag=busy") -> list[float]:
        assert process.poll() in (None, 0), "the writer failed"
        return [value for _, _, value in fetch_json(route, token)]

    first = wait_for(busy, "the first points")
    wait_for(lambda: len(busy()) > len(first), "more points")
    # An archive copies the store as it is between two commits.
    account.tbgo("archive", ".", "-o", account.temp / "copy", "--exclude", ".*")
    rows = map(
        json.loads, account.tbgo("export", account.temp / "copy", "--format=jsonl", "--tags=^busy$").splitlines()
    )
    copied = [row["value"] for row in rows]
    assert copied == list(range(max(len(copied), len(first))))

    gate.touch()
    assert process.wait(90) == 0
    count = json.loads((account.home / "busy.json").read_text())["count"]
    wait_for(lambda: busy() == list(range(count)), "each point, once")


def test_a_table_is_sorted_searched_and_paged_and_logged_html_is_not_run(account: Account) -> None:
    _, _, link = serve(account, "--logdir", ROOT / "tests/testdata/trackers/wandb")
    with browse(account) as page:
        page.goto(link)
        page.get_by_role("searchbox", name="Filter tags").fill("^(table|page)$")
        card = page.locator(".card", has=page.get_by_label("Search the rows"))
        expect(card).to_contain_text("of 120", timeout=90_000)
        card.get_by_role("button", name="Later rows").click()
        expect(card).to_contain_text("sample 50", timeout=90_000)
        card.get_by_text("score", exact=True).click()
        card.get_by_label("Search the rows").fill("sample 11")
        expect(card).to_contain_text("11 of 120 rows", timeout=90_000)
        # The highest score comes first. Unsorted, sample 11 would.
        expect(card.get_by_text("sample 11").first).to_have_text("sample 110", timeout=90_000)
        expect(page.get_by_text("<b>bold</b>")).to_be_visible(timeout=90_000)
        assert page.title() != "ran"


@pytest.mark.parametrize("writer", ["mlflow", "wandb", "parquet"])
def test_a_table_shows_the_picture_in_its_cell(account: Account, writer: str) -> None:
    process, output = account.start(sys.executable, ROOT / "tests/writers/pictured_table.py", writer)
    assert process.wait(90) == 0, output.read_text()
    _, _, link = serve(account, "--logdir", ".")
    with browse(account) as page:
        page.goto(link)
        card = page.locator(".card", has=page.get_by_label("Search the rows"))
        expect(card.locator("img")).to_have_js_property("naturalWidth", 37, timeout=30_000)


def test_a_database_with_a_write_ahead_log_is_followed_through_a_link(account: Account) -> None:
    database = shutil.copy(ROOT / "tests/testdata/trackers/mlflow-sqlite/mlflow.db", account.temp)
    (account.home / "mlflow.db").symlink_to(database)
    _, _, link = serve(account, "--logdir", ".")
    url, token = link.split("#token=")
    with contextlib.closing(sqlite3.connect(database, isolation_level=None, timeout=0)) as writer:
        writer.execute("pragma journal_mode=wal")
        for step in range(3):
            writer.execute(
                "insert into metrics select 'late', 0.5, ?1, run_uuid, ?1, 0 from runs where name = 'first'", [step]
            )
            route = f"{url}data/plugin/scalars/scalars?run=mlruns/toy/first&tag=late"
            wait_for(lambda route=route, step=step: len(fetch_json(route, token)) == step + 1, "the commit")


# The second line is what sync_tensorboard does when a writer opens.
SYNCING = """import wandb
wandb.init(project="toy", name="dqn")._tensorboard_callback("runs/dqn", save=False)
raise MemoryError
"""


def test_a_run_that_syncs_its_event_files_and_fails_at_once_is_one_run(account: Account) -> None:
    process, _ = account.start(sys.executable, "-c", SYNCING, WANDB_MODE="offline", WANDB_ERROR_REPORTING="false")
    assert process.wait(90) == 1
    log_point(account.home / "runs/dqn", 0, 0)
    (listed,) = json.loads(account.tbgo("ls", ".", "--json"))
    assert (listed["run"], [merge["source"] for merge in listed["merges"]]) == ("runs/dqn", ["recorded"])


def test_a_trainer_has_come_as_far_as_its_state_says(account: Account) -> None:
    history = [{"step": step, "epoch": step / 450, "loss": 1 / step} for step in (200, 400)]
    (account.home / "out").mkdir()
    state = {"global_step": 450, "max_steps": 450, "log_history": history}
    (account.home / "out/trainer_state.json").write_text(json.dumps(state))
    assert [run["step"] for run in json.loads(account.tbgo("ls", "out", "--json"))] == [450]
