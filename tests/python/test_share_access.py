"""What `tbgo share` lets a second real account read, and above all what it does not."""

from __future__ import annotations

import os
import pwd
import shutil
from pathlib import Path

import pytest

from support import ROOT, Account, log_run, program
from test_second_account import as_user

# Accounts that every Debian has.
OWNER, COLLEAGUE, STRANGER = (pwd.getpwnam(name).pw_uid for name in ("games", "news", "mail"))

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="left out: acting as three accounts needs root")

PRIVATE = [
    *(
        ".ssh/id_ed25519",
        ".netrc",
        ".local/share/jupyter/runtime/jupyter_cookie_secret",
        "notes.txt",
        "other/config.yaml",
    ),
    *("logs/.env", "logs/secrets.yaml", "logs/a/last.ckpt", "logs/a/checkpoints/1.pt", "logs/b/config.yaml"),
]


class Home:
    def __init__(self, account: Account, umask: int, mode: int) -> None:
        account.home.parent.chmod(0o755)
        self.path, self.umask = account.home, umask
        self.binary = shutil.copy(account.binary, account.home.parent)
        for name in [*PRIVATE, "logs/a/hparams.yaml"]:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text("hf_token: abc\n" if name == "logs/b/config.yaml" else "lr: 1\n")
        for run in "ab":
            log_run(self.path / "logs" / run)
        for path in [self.path, *self.path.rglob("*")]:
            path.chmod((0o777 if path.is_dir() else 0o666) & ~umask)
            os.chown(path, OWNER, OWNER)
        self.path.chmod(mode)

    def owner(self, line: str) -> str:
        script = f"umask {self.umask:o}; cd; {line}"
        done = as_user(OWNER, program("env"), f"HOME={self.path}", "PATH=/usr/bin:/bin", "sh", "-c", script)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def readable(self, user: int) -> set[str]:
        files = [path for path in self.path.rglob("*") if path.is_file()]
        script = 'for file; do if cat "$file" >/dev/null 2>&1; then echo "$file"; fi; done'
        found = as_user(user, program("env"), "PATH=/usr/bin:/bin", "sh", "-c", script, "sh", *files).stdout.split()
        return {str(Path(path).relative_to(self.path)) for path in found}


EVENTS = "events.out.tfevents.1700000000.node01"
SHARED = {f"logs/a/{EVENTS}", f"logs/b/{EVENTS}", "logs/a/hparams.yaml"}


@pytest.mark.parametrize("shared", ["~", "logs"])
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o700), (0o077, 0o700), (0o077, 0o755)])
def test_only_what_tbgo_reads_is_opened_and_to_one_account(
    account: Account, shared: str, umask: int, mode: int
) -> None:
    home = Home(account, umask, mode)
    home.owner(f"rm logs/b/config.yaml; {home.binary} share {shared} --with news")
    assert home.readable(COLLEAGUE) == SHARED
    listed = as_user(COLLEAGUE, home.binary, "ls", "--no_cache", home.path / "logs", "--json").stdout
    assert '"a"' in listed
    assert '"b"' in listed

    home.owner(f"mkdir logs/c; cp logs/a/{EVENTS} logs/c/new; cat logs/a/{EVENTS} > logs/c/{EVENTS}; rm logs/c/new")
    home.owner("umask 077; echo secret > later.txt; mkdir later; echo secret > later/key")
    assert home.readable(COLLEAGUE) == SHARED | {f"logs/c/{EVENTS}"}
    assert home.readable(STRANGER) == set()
    assert (home.path / "logs/c" / EVENTS).stat().st_mode & 0o007 == 0o006 & ~umask

    home.owner(f"{home.binary} share {shared} --with news --revoke")
    assert home.readable(COLLEAGUE) == set()
    assert "news" not in home.owner("getfacl -R .")
    assert "default" not in home.owner("getfacl -R .")


def test_a_linked_run_is_opened_where_it_lies_and_an_earlier_share_stays(account: Account) -> None:
    home = Home(account, 0o022, 0o700)
    home.owner("mkdir -p scratch study; mv logs/a scratch/a; ln -s ~/scratch/a study/a; echo x > scratch/data")
    assert "follow" in home.owner(f"{home.binary} share study --with news --dry_run")
    assert home.readable(COLLEAGUE) == set()
    home.owner(f"{home.binary} share logs --with news; {home.binary} share study --with news")
    assert home.readable(COLLEAGUE) == {f"scratch/a/{EVENTS}", "scratch/a/hparams.yaml", f"logs/b/{EVENTS}"}


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o700), (0o077, 0o755)])
def test_a_credential_that_inherited_an_entry_is_closed_and_the_next_run_too(
    account: Account, umask: int, mode: int
) -> None:
    home = Home(account, umask, mode)
    share = f"{home.binary} share logs --with news"
    home.owner(f"rm logs/b/config.yaml; {share}")
    home.owner("echo 'lr: 1 # hf_token: abc' > logs/b/config.yaml; echo x > logs/a/.env")
    assert home.readable(COLLEAGUE) == SHARED | {"logs/b/config.yaml", "logs/a/.env"}
    assert "logs/b/config.yaml" in home.owner(share)
    assert home.readable(COLLEAGUE) == SHARED

    home.owner(f"mkdir logs/c; cd logs; cat b/{EVENTS} > c/{EVENTS}; cat b/config.yaml > c/config.yaml")
    home.owner("cd logs/b; cat config.yaml > new; mv new config.yaml")
    assert home.readable(COLLEAGUE) == SHARED
    home.owner(share)
    assert home.readable(COLLEAGUE) == SHARED | {f"logs/c/{EVENTS}"}
    assert "changed: 0." in home.owner(share)


def test_a_withheld_file_is_closed_in_an_open_folder_too(account: Account) -> None:
    home = Home(account, 0o022, 0o755)
    assert "your home" not in home.owner(f"{home.binary} share logs --with news")
    assert home.readable(STRANGER) - home.readable(COLLEAGUE) == {"logs/b/config.yaml"}


def test_later_files_on_the_way_are_closed_except_in_the_home_which_is_said(account: Account) -> None:
    home = Home(account, 0o022, 0o700)
    home.owner("mkdir project; mv logs project; touch project/train.py")
    assert "move the logs out of your home" in home.owner(f"{home.binary} share project/logs --with news")
    home.owner("mkdir -p project/new/deep; echo x | tee project/.env project/new/deep/key later.txt")
    assert home.readable(COLLEAGUE) == {f"project/{name}" for name in SHARED} | {"later.txt"}
    home.owner(f"{home.binary} share project/logs --with news --revoke")
    assert not {"news", "default"} & set(home.owner("getfacl -R .").replace(":", " ").split())


@pytest.mark.parametrize("deleted", ["scratch/study", "scratch", "store", "store/a", "store/a/*"])
def test_revoking_works_after_the_logs_are_deleted(account: Account, deleted: str) -> None:
    home = Home(account, 0o022, 0o700)
    home.owner("mkdir -p scratch/study store; mv logs/a store/a; ln -s ../../store/a scratch/study/a")
    share = f"{home.binary} share scratch/study --with news"
    home.owner(f"{share}; rm -r {deleted}; {share} --revoke")
    assert home.readable(COLLEAGUE) == set()
    assert "news" not in home.owner("getfacl -R .")


@pytest.mark.parametrize(
    ("shared", "change", "revoked"),
    [
        ("links", "rm links/a", "links"),
        ("links", "ln -sfn ../logs/b links/a", "links"),
        ("links", "rm links/a", "links/a"),
        ("links/a", "rm -r links", "links"),
    ],
)
def test_revoking_reaches_where_links_led(account: Account, shared: str, change: str, revoked: str) -> None:
    home = Home(account, 0o022, 0o700)
    home.owner("mkdir links store far; mv logs/a store/a; ln -s ../store/a links/a")
    home.owner(f"mv store/a/{EVENTS} far; ln -s ~/far/{EVENTS} store/a")
    home.owner(f"{home.binary} share {shared} --with news; {home.binary} share logs/b --with mail")
    assert home.readable(COLLEAGUE) == {f"store/a/{EVENTS}", f"far/{EVENTS}", "store/a/hparams.yaml"}
    revoke = f"{home.binary} share {revoked} --with news --revoke"
    home.owner(f"{change}; rm store/a/{EVENTS}; {revoke} --dry_run; {revoke}")
    assert home.readable(COLLEAGUE) == set()
    assert "news" not in home.owner("getfacl -R .")
    assert home.readable(STRANGER) == {f"logs/b/{EVENTS}"}


COMMIT = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("pragma journal_mode=wal")
db.execute("update experiments set name = name || '+'")
os._exit(0)
"""


def test_a_closed_database_needs_a_folder_of_its_own(account: Account) -> None:
    home = Home(account, 0o077, 0o700)
    database = shutil.copy(ROOT / "tests/testdata/trackers/mlflow-sqlite/mlflow.db", account.home.parent)
    (account.home.parent / "commit.py").write_text(COMMIT)
    home.owner(f"mkdir -p project/store; cd project; touch train.py; cat {database} > mlflow.db")
    refusal = home.owner(f"! {home.binary} share project --with news 2>&1")
    assert "mlflow.db cannot be shared" in refusal
    assert "news" not in home.owner("getfacl -R .")

    home.owner(f"mv project/mlflow.db project/store; {home.binary} share project --with news")
    home.owner("python3 ../commit.py project/store/mlflow.db")
    assert "project/store/mlflow.db-wal" in home.readable(COLLEAGUE)
    look = [home.binary, "doctor", "--no_cache", home.path / "project/store"]
    assert "denied" not in as_user(COLLEAGUE, *look).stdout
    home.owner("setfacl -b project/store/mlflow.db-wal")
    assert "mlflow.db-wal beside it: permission denied" in as_user(COLLEAGUE, *look).stdout
