"""tbgo under a real one-node Slurm. Run it with `make test-cluster`, which provides the namespaces."""

from __future__ import annotations

import shutil
import sys

from jupyter_client import BlockingKernelClient

from one_node import ADDRESS, NODE, slurm
from support import ROOT, TIMEOUT, Account, Kernel, alive, fetch, fetch_json, log_point, log_run, program, wait_for


def test_the_example_batch_job(cluster: Account) -> None:
    run = log_run(cluster.home / "logs/run")
    job = slurm(cluster, "sbatch", "--parsable", ROOT / "packaging/examples/tbgo.sbatch", "logs")
    (server,) = wait_for(cluster.servers, "the job's record")
    output = cluster.home / f"tbgo-{job}.out"
    wait_for(lambda: server["tunnel"] in output.read_text(), "the job's output")
    link, token = server["link"].split("#token=")
    assert (server["job"], link) == (job, "http://localhost:6006/")
    assert server["tunnel"] == f"ssh -L 6006:{NODE}:6006 -N {cluster.name}@{NODE}"
    assert token not in output.read_text()

    scalars = f"http://{NODE}:6006/data/plugin/scalars/scalars?run=run&tag=loss"
    assert fetch(scalars)[0] == 401
    log_point(run, 99, 5)
    wait_for(lambda: fetch_json(scalars, token)[-1][1:] == [99, 5], "the new point")
    slurm(cluster, "scancel", job)
    wait_for(lambda: not alive(server["pid"]), "the server to end")
    assert not list(cluster.home.glob(".local/state/tbgo/servers/*"))


def test_a_jupyter_server_spawned_by_batchspawner(cluster: Account) -> None:
    token, hub, home = "hub-test-token", f"http://{ADDRESS}:8000/site/", cluster.home
    script = "\n".join(
        [
            "#!/bin/sh",
            f"#SBATCH --chdir={home} --output={home}/jupyter.out --export={{{{keepvars}}}}",
            f"HOME={home} USER={cluster.name} exec {{{{cmd}}}}",  # Slurm would give it root's.
        ]
    )
    settings = {
        "JupyterHub": {
            "bind_url": hub,
            "hub_ip": ADDRESS,
            "authenticator_class": "dummy",
            "spawner_class": "batchspawner.SlurmSpawner",
            "services": [{"name": "test", "api_token": token}],
            "load_roles": [
                {"name": "test", "services": ["test"], "scopes": ["admin:users", "admin:servers", "access:servers"]}
            ],
        },
        "ConfigurableHTTPProxy": {"command": [program("configurable-http-proxy")]},
        "Authenticator": {"allow_all": True},
        "Spawner": {"args": ["--allow-root"], "env_keep": list(cluster.env), "http_timeout": TIMEOUT},
        "SlurmSpawner": {"exec_prefix": "", "batch_script": script},
    }
    # The import registers the route on which jobs report their port.
    (home / "hub.py").write_text(f"import batchspawner, traitlets\nc.merge(traitlets.config.Config({settings!r}))\n")
    cluster.start(sys.executable, "-m", "jupyterhub", "--config", home / "hub.py")
    wait_for(lambda: fetch(hub + "hub/api/users/root", token, b"")[0] == 201, "the Hub")
    user = hub + "user/root/"
    log_run(home / "results/run")

    def spawn() -> None:
        assert fetch(hub + "hub/api/users/root/server", token, b"")[0] in (201, 202)
        wait_for(lambda: fetch_json(user + "api/status", token), "the user's server")

    spawn()
    kernel_id = fetch_json(user + "api/kernels", token, {})["id"]
    client = BlockingKernelClient()
    client.load_connection_file(str(home / f".local/share/jupyter/runtime/kernel-{kernel_id}.json"))
    kernel = Kernel(client)
    assert kernel.run("import os; print(os.environ['SLURM_JOB_ID'])").text == "1\n"
    cell = kernel.run("%tbgo --logdir results")
    client.stop_channels()
    assert cell.frame == f"/site/user/root/tbgo/?board={cell.board}"
    saved_frame = f"{user}tbgo/data/runs?board={cell.board}"
    wait_for(lambda: fetch_json(saved_frame, token) == ["run"], "the cell's board")

    server = cluster.tbgo_pid()
    assert fetch(hub + "hub/api/users/root/server", token, method="DELETE")[0] in (202, 204)
    wait_for(lambda: not alive(server), "tbgo to end with the job")
    wait_for(lambda: not fetch_json(hub + "hub/api/users/root", token)["servers"], "the job to end")

    # The next job finds an empty /tmp.
    shutil.rmtree(cluster.tf_logs.parent)
    spawn()
    wait_for(lambda: fetch_json(saved_frame, token) == ["run"], "the saved frame")
    wait_for(lambda: fetch_json(user + "tbgo/data/runs", token) == ["results/run"], "the restored link")
