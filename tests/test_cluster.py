"""Against a real Dask scheduler and worker processes, all on 127.0.0.1."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial, wraps

import distributed
import pytest
from helpers import BRAWL, PIG, ROOT, fairdice, small_game

import simulator as sim
from simulator._bots.jobs import TrainingJob

pytestmark = pytest.mark.xdist_group("cluster")
SHOP = f"{ROOT}/tests/games/options.py:Shop"
TEAMS = ROOT / "tests" / "games" / "hunt.py"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def dask(*arguments, cwd, **variables):
    command = [
        sys.executable,
        "-m",
        "dask",
        *arguments,
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
    ]
    variables["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"  # It can hang Python 3.11.
    with subprocess.Popen(command, cwd=cwd, env=os.environ | variables, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client, and a way to add a worker for a while."""
    port, folder = free_port(), tmp_path_factory.mktemp("cluster")
    address = f"tcp://127.0.0.1:{port}"

    @contextmanager
    def worker(cwd=folder):
        before = len(client.nthreads())
        with dask("worker", address, "--nthreads", "1", "--no-nanny", cwd=cwd) as process:
            client.wait_for_workers(before + 1, timeout=90)
            yield process
        while len(client.nthreads()) > before:
            time.sleep(0.05)

    with dask("scheduler", "--port", str(port), cwd=folder), distributed.Client(address, timeout=90) as client:
        yield client, worker


def test_rows_are_those_of_a_local_run_and_no_file_is_needed(cluster, tmp_path, monkeypatch):
    client, worker = cluster
    shutil.copy(PIG, tmp_path)
    (tmp_path / "deck.csv").write_text("animal,medicine,count\nowl,pill,9\nbat,syrup,9\n")
    monkeypatch.chdir(tmp_path)
    dear = {"wares.ware_1.cost": 9}
    calls = [
        lambda **where: sim.sweep("pig.py", {"goal": "20,30"}, games=30_000, **where),
        lambda **where: sim.impact("tierarzt", rules={"deck": "deck.csv", "goal": 2}, games=30_000, **where),
        lambda **where: sim.matchups(BRAWL, players=3, games=30_000, **where),
        lambda **where: sim.sweep(BRAWL, {"fighters.wasp.health": "9,12"}, games=30_000, detail=True, **where),
        lambda **where: sim.choices("pig.py", games=3000, effort=0, **where),
        lambda **where: sim.tune(
            SHOP, {"wares.*.cost": "1..9"}, min={"pick_rate": 0.3}, rules=dear, games=3000, **where
        ),
        lambda **where: sim.run(TEAMS, games=30_000, **where),
    ]
    with worker():
        for call in calls:
            assert call(scheduler=client).table.equals(call().table)
        arguments = ["run", "kurnik", "--precision", "0.005"]
        assert fairdice(*arguments, "--scheduler", client.scheduler.address).stdout == fairdice(*arguments).stdout


def test_variants_learn_on_the_workers_and_give_the_local_bots(cluster, monkeypatch):
    client, worker = cluster
    here, run = [], TrainingJob.run
    monkeypatch.setattr(TrainingJob, "cached", lambda self: None)
    sweep = partial(sim.sweep, PIG, {"goal": "20,30,40"}, strategy="learned:effort=0.0011", games=3000)
    local = sweep()

    @wraps(run)  # A method travels by its name.
    def noted(self, *arguments):
        here.append(self.taught_for)
        return run(self, *arguments)

    monkeypatch.setattr(TrainingJob, "run", noted)
    with worker():
        assert sweep(scheduler=client).table.equals(local.table)
    assert set(here) == {"Pig with players=2"}


def test_a_worker_killed_midway_changes_nothing(cluster):
    client, worker = cluster
    queued = []

    def unplayed_chunks(dask_scheduler):
        """Not the played ones, which the scheduler forgets in its own time."""
        unplayed = ("waiting", "queued", "processing")
        return sum(
            task.prefix.name.endswith("play") for task in dask_scheduler.tasks.values() if task.state in unplayed
        )

    def kill_when_busy(process, earlier_tasks):
        while len(client.get_task_stream()) < earlier_tasks + 4:
            time.sleep(0.02)
        queued.append(client.run_on_scheduler(unplayed_chunks))
        process.kill()

    with worker(), worker() as doomed:
        earlier_tasks = len(client.get_task_stream())
        threading.Thread(target=kill_when_busy, args=[doomed, earlier_tasks], daemon=True).start()
        result = sim.run("kurnik", games=15_000_000, scheduler=client)
        assert doomed.poll() is not None
    assert result.table.equals(sim.run("kurnik", games=15_000_000).table)
    assert queued[0] <= 6  # Three for each worker.


def test_a_fault_on_a_worker_is_worded_as_at_home(cluster, write):
    client, worker = cluster
    with worker(), pytest.raises(sim.FairdiceError, match=r"game.py, line \d+: Index 6"):
        sim.run(write("game.py", small_game("self.cells[self.roll()] = 1")), scheduler=client)


def test_another_version_on_a_worker_is_refused(cluster, tmp_path):
    client, worker = cluster
    shutil.copytree(ROOT / "simulator", tmp_path / "simulator", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "simulator" / "_version.py").write_text('VERSION = "0.0.1"')
    with worker(cwd=tmp_path), pytest.raises(sim.FairdiceError, match=r"has fairdice 0\.0\.1"):
        sim.run("kurnik", scheduler=client)


def test_a_scheduler_without_workers(cluster):
    with pytest.raises(sim.FairdiceError, match="no workers"):
        sim.run("kurnik", scheduler=cluster[0])


def test_a_scheduler_that_is_not_there():
    done = fairdice("run", "kurnik", "--scheduler", f"tcp://127.0.0.1:{free_port()}", status=2)
    assert done.stderr.startswith("Error: No Dask scheduler answers")
    assert done.stderr.count("\n") == 1


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(sim.FairdiceError, match=r"pip install .*\[dask\]"):
        sim.run("kurnik", scheduler="tcp://127.0.0.1:8786")


def test_a_scheduler_lost_midway(tmp_path):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"

    def kill_when_busy(client, scheduler):
        while not client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks > 2):
            time.sleep(0.05)
        client.close()
        scheduler.kill()

    with (
        dask("scheduler", "--port", str(port), cwd=tmp_path) as scheduler,
        dask("worker", address, "--nthreads", "1", "--no-nanny", cwd=tmp_path),
    ):
        client = distributed.Client(address, timeout=90, set_as_default=False)
        client.wait_for_workers(1, timeout=90)
        threading.Thread(target=kill_when_busy, args=[client, scheduler], daemon=True).start()
        done = fairdice("run", "kurnik", "--games", 10**12, "--scheduler", address, status=2, timeout=120)
    assert done.stderr == "Error: The cluster has stopped answering. Check its logs, and run again.\n"
