"""What another user of the same node gets from the test's own servers."""

from __future__ import annotations

import os
import shutil
import subprocess

import pytest

from support import TIMEOUT, Account, Jupyter, log_run, program, wait_for

NOBODY = 65534


def as_user(user: int, *command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        list(map(str, command)),
        user=user,
        group=user,
        extra_groups=[],
        env={},
        cwd="/",
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


@pytest.mark.skipif(os.geteuid() != 0, reason="left out: acting as a second account needs root")
def test_a_second_account_gets_nothing(account: Account) -> None:
    # The home is open, as on many clusters, so that only tbgo's own modes stand in the way.
    account.home.parent.chmod(0o755)
    log_run(account.home / "logs/secret-run")
    jupyter = Jupyter(account)
    wait_for(lambda: jupyter.get("tbgo/data/runs"), "the tile's server")
    (proxied,) = account.temp.glob("tbgo-*/http")
    exposed = account.temp / "exposed"
    account.start(account.binary, "--logdir", "logs", "--unix_socket", exposed)
    account.start(account.binary, "--logdir", "logs", "--port", 0)
    wait_for(lambda: len(account.servers()) == 2, "both servers")
    exposed.chmod(0o666)  # as systemd makes its sockets by default
    (link,) = [server["link"] for server in account.servers() if "#" in server["link"]]
    url, token = link.split("#token=")

    curl = [program("curl"), "--silent", "--write-out", " %{http_code}"]
    for target, refusal in [
        (["--unix-socket", proxied, "http://localhost/data/runs"], " 000"),
        (["--unix-socket", exposed, "http://localhost/data/runs"], " 401"),
        ([url + "data/runs"], " 401"),
    ]:
        own = [*curl, "--header", f"Authorization: token {token}", *target]
        wait_for(lambda own=own: "secret-run" in as_user(0, *own).stdout, "the owner to be served")
        answer = as_user(NOBODY, *curl, *target).stdout
        assert answer.endswith(refusal)
        assert "secret-run" not in answer

    assert as_user(NOBODY, program("ls"), account.home).returncode == 0
    for private in proxied.parent, account.tf_logs, account.home / ".local/state/tbgo/servers":
        assert "Permission denied" in as_user(NOBODY, program("ls"), private).stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="left out: acting as a second account needs root")
@pytest.mark.parametrize(("group", "trusted"), [("ada", True), ("lab", False)])
def test_a_private_group_that_only_the_directory_service_knows(account: Account, group: str, trusted: bool) -> None:
    base, user = account.home.parent, 54321
    base.chmod(0o755)
    (base / "passwd").write_text(f"ada:x:{user}:{user}::{account.home}:/bin/sh\n")
    (base / "group").write_text(f"{group}:x:{user}:\n")
    links = account.home / "tf-logs"
    links.mkdir()
    links.chmod(0o775)  # as umask 002 leaves it
    for path in account.home, links:
        os.chown(path, user, user)
    # Like LDAP, this reaches programs that use the C library, and not the static binary.
    service = ["LD_PRELOAD=libnss_wrapper.so", f"NSS_WRAPPER_PASSWD={base}/passwd", f"NSS_WRAPPER_GROUP={base}/group"]
    variables = [*service, "PATH=/usr/bin:/bin", "USER=ada", f"HOME={account.home}", f"TBGO_LINK_DIR={links}"]
    done = as_user(user, program("env"), *variables, shutil.copy(account.binary, base), "link", base)
    assert done.returncode == 0, done.stderr
    assert bool(list(links.iterdir())) == trusted
