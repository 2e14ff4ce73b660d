"""The picture that the magic leaves in a notebook, wherever the notebook is read."""

from __future__ import annotations

import base64
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Page, expect

from support import ROOT, TIMEOUT, Account, Jupyter, fetch, fetch_json, log_point, log_run, wait_for
from tbgo import _saving
from test_browser import browse, drawing, run_cell, write_notebook

TRAIN = f"""import pathlib, sys; sys.path.append({str(ROOT / "tests/python")!r}); import support
support.log_run(pathlib.Path("logs/first"));"""
PICTURE = ".jp-OutputArea img"


def nbconvert(account: Account, *args: str) -> None:
    command = [sys.executable, "-m", "nbconvert", "train.ipynb", *args]
    subprocess.run(command, env=account.env, cwd=account.home, check=True, timeout=TIMEOUT)


def outputs(account: Account, cell: int) -> list[dict[str, Any]]:
    return json.loads((account.home / "train.ipynb").read_text())["cells"][cell]["outputs"]


def expect_only_the_picture(page: Page) -> None:
    picture = page.locator(PICTURE).first
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500
    expect(page.locator(".jp-OutputArea iframe").first).to_be_hidden()


def test_a_notebook_shows_its_frame_or_else_its_picture(account: Account) -> None:
    write_notebook(account, "%tbgo --logdir logs --height 300", TRAIN)
    jupyter = Jupyter(account, "--LabApp.expose_app_in_browser=True", app="jupyterlab")
    with browse(account) as page:
        page.goto(f"{jupyter.url}lab/tree/train.ipynb?token={jupyter.TOKEN}")
        run_cell(page, 0)
        frame = page.frame_locator(".jp-OutputArea iframe")
        expect(frame.locator(".empty")).to_contain_text("No runs yet")
        frame.locator("body").evaluate("body => { body.dataset.seen = 'before' }")
        run_cell(page, 1)
        drawing(frame)
        picture = page.locator(PICTURE)
        expect(picture).to_have_count(1)
        expect(picture).to_be_hidden()
        expect(frame.locator("body")).to_have_attribute("data-seen", "before")  # The frame was not reloaded.
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        wait_for(lambda: "image/png" in outputs(account, 0)[1]["data"], "the saved picture")

        # After a reload the kernel's updates are lost, and Jupyter draws the picture as it saves.
        page.reload()
        drawing(frame)
        log_point(account.home / "logs/first", 0, 1, tag="accuracy")
        expect(frame.locator(".card")).to_have_count(2)
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        wait_for(lambda: "accuracy" in str(outputs(account, 0)[1]["data"]["text/plain"]), "the newer picture")
        expect(page.get_by_text("no longer follows")).to_have_count(0)

        # What File > Save and Export gives by default.
        export = page.context.new_page()
        export.set_content(fetch(f"{jupyter.url}nbconvert/html/train.ipynb?sanitize_html=true", jupyter.TOKEN)[1])
        expect_only_the_picture(export)
        assert not re.search("iframe|script|base64", export.locator("body").inner_text())
        export.close()

        # The next job has another address, and leaves the saved picture alone.
        later = Jupyter(account, app="jupyterlab", base_url="/node/7/")
        page.goto(f"{later.url}lab/workspaces/later/tree/train.ipynb?token={later.TOKEN}")
        drawing(frame)
        assert "/node/7/tbgo/" in page.locator(".jp-OutputArea iframe").get_attribute("src")
        expect(page.get_by_text("no longer follows")).to_be_visible()

        # Trusted, but the frame's address leads nowhere.
        page.route("**/tbgo/**", lambda route: route.abort())
        page.reload()
        expect(page.locator(".jp-OutputArea iframe")).to_have_count(1)
        expect_only_the_picture(page)

        # Any change by another hand ends the trust.
        changed = (account.home / "train.ipynb").read_text().replace("--height 300", "--height 301")
        (account.home / "untrusted.ipynb").write_text(changed)
        page.goto(f"{jupyter.url}lab/workspaces/other/tree/untrusted.ipynb")
        expect_only_the_picture(page)
        expect(page.locator(".jp-OutputArea iframe")).to_have_count(0)

        nbconvert(account, "--to=html", "--HTMLExporter.mathjax_url=", "--HTMLExporter.require_js_url=")
        page.goto((account.home / "train.html").as_uri())
        expect_only_the_picture(page)


@pytest.mark.parametrize("kernel", ["python3", "python3-tbgo"])
def test_an_unattended_run_keeps_what_its_last_cell_logged(account: Account, kernel: str) -> None:
    account.tbgo("kernel", "install", "python3")
    account.env["TBGO_POLL_ONLY"] = "1"
    log_run(account.home / "earlier/run")
    static = "%tbgo --logdir earlier --static --tags loss"
    write_notebook(account, "%tbgo --logdir logs", "%tbgo --logdir earlier --no_snapshot", static, TRAIN)
    nbconvert(account, "--execute", "--inplace", f"--ExecutePreprocessor.kernel_name={kernel}")
    (_, followed), (_, line), (still,) = (outputs(account, cell) for cell in range(3))
    for picture in followed, still:
        assert base64.b64decode(picture["data"]["image/png"]).startswith(b"\x89PNG")
    assert "kept no picture" in "".join(line["data"]["text/plain"])
    assert "text/html" not in still["data"]


def test_without_the_proxy_a_reloaded_frame_works_and_warns(account: Account) -> None:
    log_run(account.home / "logs/first")
    write_notebook(account, "%tbgo --logdir logs --height 300")
    flags = "--LabApp.expose_app_in_browser=True", "--ServerApp.jpserver_extensions=jupyter_server_proxy=False"
    jupyter = Jupyter(account, *flags, app="jupyterlab")
    with browse(account) as page:
        page.goto(f"{jupyter.url}lab/tree/train.ipynb?token={jupyter.TOKEN}")
        run_cell(page, 0)
        frame = page.frame_locator(".jp-OutputArea iframe")
        drawing(frame)
        assert "ticket=" in page.locator(".jp-OutputArea iframe").get_attribute("src")
        expect(page.get_by_text("no longer follows")).to_have_count(0)
        page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
        expect(frame.locator("html")).to_have_attribute("data-theme", "dark")
        page.evaluate("jupyterapp.commands.execute('docmanager:save')")
        wait_for(lambda: outputs(account, 0), "the saved notebook")
        page.reload()
        drawing(frame)
        expect(page.get_by_text("no longer follows")).to_be_visible()


@pytest.mark.parametrize("jupytext", [False, True])
def test_the_picture_never_goes_back(account: Account, jupytext: bool) -> None:
    run = log_run(account.home / "logs/first")
    log_point(run, 0, 1, tag="system/cpu_percent")
    flag = f"--ServerApp.jpserver_extensions=jupyterlab_jupytext={jupytext}"

    def save(server: Jupyter, name: str = "train") -> str:
        """Save as a reloaded page does, which still has the first picture."""
        model = {"type": "notebook", "content": notebook}
        fetch_json(f"{server.url}api/contents/{name}.ipynb", server.TOKEN, model, "PUT")
        saved = json.loads((account.home / f"{name}.ipynb").read_text())
        return str(saved["cells"][0]["outputs"][0]["data"]["text/plain"])

    jupyter = Jupyter(account, flag)
    with jupyter.kernel() as kernel:
        cell = kernel.run("%tbgo --logdir logs")
        (first,) = [each["content"] for each in cell.messages if "tbgo" in each["content"].get("metadata", {})][:1]
        output = {"output_type": "display_data", "data": first["data"], "metadata": first["metadata"]}
        code = {"cell_type": "code", "id": "a", "source": "", "metadata": {}, "execution_count": 1, "outputs": [output]}
        notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [code]}
        assert "system" not in wait_for(lambda: (text := save(jupyter)) and "loss" in text and text, "the picture")

        log_point(run, 0, 1, tag="accuracy")
        export = f"{jupyter.url}nbconvert/notebook/train.ipynb"
        wait_for(lambda: "accuracy" in fetch(export, jupyter.TOKEN)[1], "an export without a save")
        log_point(run, 0, 1, tag="recall")
        kernel.run("%tbgo stop")
        assert "recall" in save(jupyter)
        assert "recall" in save(jupyter, "copy")
        os.kill(account.tbgo_pid(), signal.SIGKILL)
        assert "recall" in save(jupyter, "copy-without-tbgo")
    restarted = Jupyter(account, flag)
    assert "recall" in save(restarted, "saved-as")
    assert (account.home / ".local/state/tbgo/pictures").stat().st_mode & 0o777 == 0o700
    shutil.rmtree(account.home / ".local/state/tbgo/pictures")
    assert "recall" in save(restarted)
    code["id"] = "of-another-notebook"
    assert "recall" not in save(restarted, "other")


def test_a_full_home_leaves_no_half_written_picture(tmp_path: Path) -> None:
    record, output = tmp_path / "tbgo/pictures/a.json", {"data": {"text/plain": "loss"}, "metadata": {}}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            _saving._remember(record, output)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(record.parent.iterdir())
