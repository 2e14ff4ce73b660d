"""`tbgo kernel` in front of ipykernel and IRkernel."""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
import zmq
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.session import Session

from support import TIMEOUT, Account, Jupyter, Kernel, alive, fetch, log_run, program, wait_for


@pytest.fixture
def wrapped(account: Account) -> Iterator[tuple[KernelManager, Kernel]]:
    account.tbgo("kernel", "install", "python3")
    specs = KernelSpecManager(kernel_dirs=[str(account.home / ".local/share/jupyter/kernels")])
    manager = KernelManager(kernel_name="python3-tbgo", kernel_spec_manager=specs)
    # Without its own magic this kernel stands for an environment that lacks tbgo.
    manager.start_kernel(
        env=account.env, cwd=str(account.home), extra_arguments=["--MagicsManager.lazy_magics=tbgo=missing"]
    )
    kernel = Kernel(manager.client())
    yield manager, kernel
    kernel.client.stop_channels()
    manager.shutdown_kernel()
    for server in account.servers():
        os.kill(server["pid"], signal.SIGTERM)  # It belongs to this test process, which goes on.
        wait_for(lambda pid=server["pid"]: not alive(pid), "the server to end")


def test_the_protocol_passes_through(account: Account, wrapped: tuple[KernelManager, Kernel]) -> None:
    manager, kernel = wrapped
    client = kernel.client
    assert (
        kernel.run("print(input('?'))", allow_stdin=True, stdin_hook=lambda _: client.input("typed")).text == "typed\n"
    )
    assert "print" in client.complete("prin", reply=True, timeout=TIMEOUT)["content"]["matches"]
    assert len(kernel.run("print('x' * 20_000_000, end='')").text) == 20_000_000
    assert kernel.run("for i in range(500): display(i)").text == "".join(map(str, range(500)))

    kernel.run(
        "import comm\ncomm.get_comm_manager().register_target('echo', lambda c, m: c.send(buffers=m['buffers']))"
    )
    opening = {"comm_id": "c", "target_name": "echo", "data": {}}
    client.session.send(client.shell_channel.socket, "comm_open", opening, buffers=[b"\0\xff"])
    echo = wait_for(lambda: (m := client.get_iopub_msg(timeout=TIMEOUT))["msg_type"] == "comm_msg" and m, "the echo")
    assert bytes(echo["buffers"][0]) == b"\0\xff"

    client.execute("import time; print('asleep', flush=True); time.sleep(600)", stop_on_error=False)
    wait_for(lambda: client.get_iopub_msg(timeout=TIMEOUT)["msg_type"] == "stream", "the cell to start")
    manager.interrupt_kernel()
    assert client.get_shell_msg(timeout=TIMEOUT)["content"]["ename"] == "KeyboardInterrupt"

    inner = int(kernel.run("import os; os.getpid()").text)
    manager.restart_kernel()
    client.wait_for_ready(TIMEOUT)
    assert int(kernel.run("import os; os.getpid()").text) != inner
    assert not alive(inner)
    assert len(list(account.temp.glob("tbgo-*/kernel-*"))) == 1, "the first proxy cleaned up"


def test_the_magic_takes_its_turn_and_bad_peers_hold_up_nothing(
    account: Account, wrapped: tuple[KernelManager, Kernel]
) -> None:
    manager, kernel = wrapped
    (account.home / "project").mkdir()
    kernel.client.execute("import os, time; time.sleep(0.3); os.chdir('project')")
    code = "%load_ext tbgo\n%tbgo --logdir logs\nprint('and the rest')"
    cell = kernel.run(code)
    assert cell.status == "ok"
    assert f"{account.home}/project/logs" in cell.text
    assert cell.text.endswith("and the rest\n")
    assert [m["content"]["code"] for m in cell.messages if m["msg_type"] == "execute_input"] == [code]
    failed = kernel.run("%tbgo --nonsense")
    assert (failed.status, failed.text) == ("error", "unknown flag --nonsense")

    ports = manager.shell_port, manager.iopub_port
    silent = [socket.create_connection((manager.ip, port)) for port in ports]
    with zmq.Context() as context, context.socket(zmq.SUB) as stalled, context.socket(zmq.DEALER) as unsigned:
        stalled.rcvhwm = 1
        stalled.subscribe(b"")
        stalled.connect(f"tcp://{manager.ip}:{manager.iopub_port}")
        wait_for(lambda: kernel.run("1") and stalled.poll(0), "the subscription")
        unsigned.connect(f"tcp://{manager.ip}:{manager.shell_port}")
        Session(key=b"wrong").send(unsigned, "execute_request", {"code": "%tbgo --logdir wrong-key", "silent": False})
        kernel.client.session.send(unsigned, "kernel_info_request", {})
        assert unsigned.poll(TIMEOUT * 1000)
        assert b"kernel_info_reply" in b"".join(unsigned.recv_multipart())
        assert len(kernel.run("for _ in range(40): print('x' * 999_999, flush=True)").text) == 40_000_000
    assert "wrong-key" not in kernel.run("%tbgo list").text
    for connection in silent:
        connection.close()


def test_r_gets_the_magic_through_the_tile_s_server(account: Account) -> None:
    log_run(account.home / "analysis/logs/run")
    install = [program("R"), "--no-echo", "-e", "IRkernel::installspec()"]
    subprocess.run(install, env=account.env, check=True, capture_output=True, timeout=TIMEOUT)
    assert "ir-tbgo" in account.tbgo("kernel", "install", "ir")
    jupyter = Jupyter(account)
    with jupyter.kernel("ir-tbgo") as kernel:
        assert kernel.run("setwd('analysis'); cat(6 * 7)").text == "42"
        cell = kernel.run("%tbgo --logdir logs")
        assert (cell.status, cell.frame) == ("ok", f"/base/tbgo/?board={cell.board}")
        wait_for(lambda: jupyter.get(f"tbgo/data/runs?board={cell.board}") == ["run"], "the run")
        answer = kernel.run("cat(readline('?'))", allow_stdin=True, stdin_hook=lambda _: kernel.client.input("typed"))
        assert answer.text == "typed"

        kernel.client.execute("cat('asleep'); flush.console(); Sys.sleep(600)", stop_on_error=False)
        wait_for(lambda: kernel.client.get_iopub_msg(timeout=TIMEOUT)["msg_type"] == "stream", "the cell to start")
        assert fetch(jupyter.url + kernel.path + "/interrupt", jupyter.TOKEN, b"")[0] == 204
        assert kernel.client.get_shell_msg(timeout=TIMEOUT)["content"]["status"] != "ok"
        # Until it is idle, IRkernel aborts each request that arrives, and sends no status for it.
        wait_for(
            lambda: kernel.client.get_iopub_msg(timeout=TIMEOUT)["content"].get("execution_state") == "idle",
            "the cell to end",
        )
        inner = int(kernel.run("cat(Sys.getpid())").text)
    jupyter.process.kill()
    wait_for(lambda: not alive(inner), "R to end with Jupyter")


def test_install(account: Account) -> None:
    assert "python3" in account.tbgo("kernel", "install", "julia", status=1)
    account.tbgo("kernel", "install", "python3", "--prefix", account.home / "site")
    installed = account.home / "site/share/jupyter/kernels/python3-tbgo"
    spec = json.loads((installed / "kernel.json").read_text())
    assert Path(spec["argv"][5]).parent == Path(sys.executable).parent
    assert "supported_encryption" not in spec["metadata"]
    assert (installed / "logo-64x64.png").exists()
    assert "already" in account.tbgo("kernel", "install", installed, status=1)
