"""The binary on a login or compute node."""

from __future__ import annotations

import base64
import json
import os
import re
import signal
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from support import TIMEOUT, Account, fetch, fetch_json, free_port, log_point, log_run, program, wait_for


def serve(account: Account, *flags: object, mode: int = 0o600, **env: str) -> tuple[subprocess.Popen[bytes], Path, str]:
    """Start tbgo on any port, and return it with its output and the link that it printed."""
    process, output = account.start(account.binary, "--port", 0, *flags, mode=mode, **env)
    line = wait_for(
        lambda: re.search(r"^tbgo \S+ at (\S+) \(Press CTRL\+C to quit\)$", output.read_text(), re.M), "the link"
    )
    return process, output, line[1]


def test_the_printed_link_opens_the_logs_and_sigterm_ends_cleanly(account: Account) -> None:
    log_run(account.home / "a/logs/one")
    log_run(account.home / "b/logs/two")
    process, output, link = serve(account, "--logdir", "a/logs", "--logdir=~/b/logs", "--load_fast", "TRUE", "-v", "1")
    url, token = link.split("#token=")
    wait_for(lambda: sorted(fetch_json(url + "data/runs", token)) == ["a/logs/one", "b/logs/two"], "both runs")
    assert fetch(url + "data/runs")[0] == 401
    assert token not in Path(f"/proc/{process.pid}/cmdline").read_text()
    assert output.read_text().count("Ignoring") == 1
    assert "--load_fast, --v" in output.read_text()
    process.terminate()
    assert process.wait(TIMEOUT) == 0
    assert not list(account.home.glob(".local/state/tbgo/servers/*"))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--lgodir", "x"], "unknown flag --lgodir"),
        (["--port", "70000"], "0 to 65535"),
        (["--logdir"], "needs a value"),
        (["logs"], "--logdir logs"),
        (["link", "a", "b", "c"], "unexpected argument"),
    ],
)
def test_a_wrong_command_line_gives_a_short_message(account: Account, args: list[str], message: str) -> None:
    output = account.tbgo(*args, status=2)
    assert message in output
    assert len(output.splitlines()) == 2


def test_a_missing_directory_is_explained_and_then_picked_up(account: Account) -> None:
    _, output, link = serve(account, "--logdir", "later")
    wait_for(lambda: str(account.home / "later") in output.read_text(), "the explanation")
    log_run(account.home / "later/run")
    url, token = link.split("#token=")
    wait_for(lambda: fetch_json(url + "data/runs", token) == ["run"], "the run")


def test_the_default_port_moves_up_and_a_chosen_one_does_not(account: Account) -> None:
    ports = []
    for _ in range(2):
        _, output = account.start(account.binary, "--logdir", ".")
        ports.append(int(wait_for(lambda o=output: re.search(r"localhost:(\d+)", o.read_text()), "the link")[1]))
    assert 6006 <= ports[0] < ports[1] <= 6105
    assert "already in use" in account.tbgo("--logdir", ".", "--port", ports[0], status=1)


def test_a_batch_job_prints_the_tunnel_and_keeps_the_token_for_list(account: Account) -> None:
    job = {"SLURM_JOB_ID": "42", "SLURM_SUBMIT_HOST": "login1"}
    process, output, link = serve(account, "--logdir", ".", "--path_prefix", "/tb/", mode=0o644, **job)
    (server,) = account.servers()
    url, token = server["link"].split("#token=")
    port, user = re.search(r":(\d+)", url)[1], account.name
    assert link == url == f"http://localhost:{port}/tb/"
    assert server["tunnel"] == f"ssh -L {port}:localhost:{port} -N -J {user}@login1 {user}@{socket.gethostname()}"
    assert server["tunnel"] in output.read_text()
    assert token not in output.read_text()
    assert token in account.tbgo("list")
    (record,) = account.home.glob(".local/state/tbgo/servers/*")
    assert stat.S_IMODE(record.stat().st_mode) == 0o600
    assert fetch(url + "data/runs", server["read_only_link"].split("#token=")[1])[0] == 200

    # From a login node the process is out of sight, and the record's age decides.
    elsewhere = record.with_name("node7-1.json")
    elsewhere.write_text(json.dumps(server | {"host": "node7"}))
    process.kill()
    process.wait()
    assert [server["host"] for server in account.servers()] == ["node7"]
    os.utime(elsewhere, (0, 0))
    assert account.servers() == []


def test_the_token_stays_out_of_a_file_that_others_can_read(account: Account) -> None:
    _, output, link = serve(account, "--logdir", ".", mode=0o644, TBGO_TOKEN="chosen-secret")
    assert "chosen-secret" not in output.read_text()
    assert fetch(link + "data/runs", "chosen-secret")[0] == 200


@pytest.mark.parametrize("redirection", ["", "2>&1 | tee piped"])
def test_a_terminal_gets_the_token_and_tee_does_not(account: Account, redirection: str) -> None:
    command = f"{account.binary} --logdir . --port 0 {redirection}"
    _, screen = account.start(program("script"), "--quiet", "--flush", "--command", command, "/dev/null")
    (server,) = wait_for(account.servers, "the record")
    wait_for(lambda: server["link"] in screen.read_text(), "the link with its token")
    os.kill(server["pid"], signal.SIGTERM)
    if redirection:
        piped = wait_for((account.home / "piped").read_text, "tee's copy")
        assert server["link"].split("#token=")[1] not in piped


def test_without_flags_it_serves_the_links_and_restores_them_on_the_next_node(account: Account) -> None:
    log_run(account.home / "a/logs/run")
    log_run(account.home / "b/logs/run")
    log_run(account.home / "by-hand/run")
    account.tbgo("link", "a/logs")
    account.tbgo("link", "b/logs")
    assert stat.S_IMODE(account.tf_logs.stat().st_mode) == 0o700
    process, _, link = serve(account)
    url, token = link.split("#token=")
    (account.tf_logs / "mine").symlink_to(account.home / "by-hand")
    runs = ["b-logs/run", "logs/run", "mine/run"]
    wait_for(lambda: sorted(fetch_json(url + "data/runs", token)) == runs, "the linked runs")
    wait_for(lambda: "by-hand" in (account.home / ".local/state/tbgo/links.json").read_text(), "the link to be noted")
    process.terminate()
    process.wait()

    next_node = account.temp / "tf-logs"
    url, token = serve(account, "--link_dir", next_node)[2].split("#token=")
    wait_for(lambda: sorted(fetch_json(url + "data/runs", token)) == runs, "the restored runs")
    account.tbgo("unlink", "mine", "b/logs", TBGO_LINK_DIR=str(next_node))
    wait_for(lambda: fetch_json(url + "data/runs", token) == ["logs/run"], "the runs to go")
    assert list((account.home / "by-hand/run").iterdir())
    (account.home / "a").rename(account.home / "expired")
    assert re.fullmatch(r"logs -> \S+/a/logs \(gone; last seen 20.*\)\n", account.tbgo("link"))


def test_inspect(account: Account) -> None:
    run = log_run(account.home / "logs/run")
    log_point(run, 4, 0.5)
    log_point(run, 7, 0.5, tag="accuracy")
    rows = [line.split() for line in account.tbgo("--inspect", "--logdir", "logs").splitlines()]
    assert rows[2:] == [["accuracy", "scalars", *"177770"], ["loss", "scalars", "11", *"04091"]]
    next(run.iterdir()).rename(account.home / "any name")
    output = account.tbgo("--inspect", "--event_file", "any name", "--tag", "accuracy")
    assert [line.split() for line in output.splitlines()][2:] == rows[2:3]
    assert "nowhere" in account.tbgo("--inspect", "--logdir", "nowhere", status=1)


def test_linked_as_tensorboard(account: Account) -> None:
    alias = account.home / "tensorboard"
    alias.symlink_to(account.binary)
    args = ["--logdir", 'é"<\U0001f600>', "--port", "0"]
    process, output = account.start(alias, *args)
    wait_for(lambda: re.match(r"TensorBoard \S+ at http://localhost:\d+/", output.read_text()), "the start line")
    info = json.loads((account.temp / f".tensorboard-info/pid-{process.pid}.info").read_text())
    key = {"arguments": args, "configure_kwargs": {}, "working_directory": str(account.home)}
    assert base64.b64decode(info["cache_key"]).decode() == json.dumps(key, separators=(",", ":"))


def test_systemd_activation_readiness_and_watchdog(account: Account) -> None:
    log_run(account.home / "logs/run")
    port = free_port()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(account.temp / "notify"))
        manager.settimeout(TIMEOUT)
        variables = [f"NOTIFY_SOCKET={manager.getsockname()}", "WATCHDOG_USEC=200000", "TBGO_TOKEN=t", "HOME", "TMPDIR"]
        process, _ = account.start(
            *(program("systemd-socket-activate"), "-l", f"127.0.0.1:{port}"),
            *(f"--setenv={variable}" for variable in variables),
            *(account.binary, "--logdir", "logs"),
        )
        wait_for(lambda: fetch_json(f"http://127.0.0.1:{port}/data/runs", "t") == ["run"], "the activated server")
        assert fetch(f"http://127.0.0.1:{port}/data/runs")[0] == 401
        assert [manager.recv(99), manager.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
        process.terminate()
        while (state := manager.recv(99)) != b"STOPPING=1":
            assert state == b"WATCHDOG=1"
    assert process.wait(TIMEOUT) == 0
