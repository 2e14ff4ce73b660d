"""Runs the examples that docs/api.md points to, as they are written."""

import json
import re
import subprocess

from support import ROOT, TIMEOUT, fetch_json, free_port, wait_for

PAGE = (ROOT / "docs/api.md").read_text()
SCRIPT = (ROOT / "packaging/examples/api.sh").read_text()


def holds(answer, shown):
    if isinstance(shown, dict):
        return all(key in answer and holds(answer[key], value) for key, value in shown.items())
    if isinstance(shown, list):
        return isinstance(answer, list) and len(answer) >= len(shown) and all(map(holds, answer, shown))
    if isinstance(shown, str) and shown.endswith("…"):
        return answer.startswith(shown[:-1]) and len(answer) >= len(shown)
    return answer == shown


def test_the_examples_give_what_they_show(account):
    port, token = free_port(), "a-token-for-the-examples"
    url = f"http://127.0.0.1:{port}"
    account.start(account.binary, "--logdir", ROOT / "tests/testdata", "--port", port, TBGO_TOKEN=token)
    wait_for(lambda: fetch_json(f"{url}/api/call/board.ping", token, {}), "the server")
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", re.sub(r"^#> .*", "echo", SCRIPT, flags=re.M)],
        env=account.env | {"URL": url, "TBGO_TOKEN": token},
        cwd=account.home,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, done.stderr + done.stdout[-500:]
    examples, answers = re.findall(r"^(call .*)\n#> (.*)", SCRIPT, re.M), done.stdout.splitlines()
    assert len(examples) == len(answers)
    for (example, shown), answer in zip(examples, answers):
        assert holds(json.loads(answer), json.loads(shown)), f"{example} gave {answer[:500]}"
    starts = {"loss.csv": b"run,tag,step", "tone.wav": b"RIFF", "sprite.png": b"\x89PNG", "report.html": b"<!doctype"}
    for name, start in (starts | {"loss.pdf": b"%PDF"}).items():
        assert (account.home / name).read_bytes().startswith(start), name


def test_every_method_has_an_example_or_is_the_pages_own():
    sources = [*ROOT.glob("internal/api/*.go"), *ROOT.glob("server/*.go")]
    code = "".join(file.read_text() for file in sources if not file.name.endswith("_test.go"))
    registered = set(re.findall(r'(?:[Mm]ethod|NewFile)(?:\[\w+\])?\((?:\w+, )?"(\w+\.\w+)"', code))
    shown = set(re.findall(r'(?:call |fetch \'\{"name": ")(\w+\.\w+)', SCRIPT))
    internal = set(re.findall(r"`(\w+\.\w+)`", PAGE.partition("## Only for the page")[2]))
    assert registered == shown | internal
