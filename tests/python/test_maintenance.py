"""`tbgo doctor`, `tbgo cache`, and what an earlier release stored."""

from __future__ import annotations

import json
import re

from support import Account, log_point, log_run


def test_doctor_names_the_damaged_byte_and_reads_past_it(account: Account) -> None:
    run = log_run(account.home / "logs/a", points=3)
    (file,) = run.iterdir()
    assert json.loads(account.tbgo("doctor", "logs", "--json")) == []

    offset = file.stat().st_size
    with file.open("ab") as log:
        log.write(b"not a record at all")
    log_point(run, 3, 0.5)
    (problem,) = json.loads(account.tbgo("doctor", "logs", "--json"))
    assert (problem["path"], problem["offset"]) == (str(file), offset)
    assert "19 bytes were skipped" in problem["cause"]
    assert problem["remedy"] in account.tbgo("doctor", "logs")


def test_doctor_explains_a_directory_without_runs(account: Account) -> None:
    (account.home / "logs/checkpoints").mkdir(parents=True)
    (account.home / "logs/checkpoints/model.pt").touch()
    assert re.search("Looked in 2 folders .* found 1 other file", account.tbgo("doctor", "logs"))
    assert "does not exist" in account.tbgo("doctor", "lgos")


def test_cache_clear_removes_the_indexes_and_no_cache_writes_none(account: Account) -> None:
    log_run(account.home / "logs/a")
    cache = account.home / ".cache/tbgo"
    account.tbgo("--inspect", "--logdir", "logs", "--no_cache")
    assert not list(cache.glob("*"))
    account.tbgo("--inspect", "--logdir", "logs")
    assert list(cache.glob("*"))
    assert "Removed" in account.tbgo("cache", "clear")
    assert not list(cache.glob("*"))


def test_links_of_format_1_are_restored(account: Account) -> None:
    logs = log_run(account.home / "project/logs/a").parent
    links = [
        {"name": "mine", "target": str(logs), "last_seen": "2026-01-02T03:04:05Z"},
        {"name": "expired", "target": "/nowhere/logs"},
    ]
    state = account.home / ".local/state/tbgo"
    state.mkdir(parents=True, mode=0o700)
    stored = {"links": links, "removed": {"/old": "2026-01-02T03:04:05Z"}, "searched": ["/home/user"]}
    (state / "links.json").write_text(json.dumps(stored))
    listed = account.tbgo("link")
    assert "mine" in listed
    assert "expired" in listed
    kept = json.loads((state / "links.json").read_text())
    assert [link["target"] for link in kept["links"]] == [str(logs), "/nowhere/logs"]
    assert (kept["removed"], kept["searched"]) == (stored["removed"], stored["searched"])
