"""Real processes, stopped at random moments."""

import os
import random
import signal
import socket
import time
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from skipbench.execution.machine import detect
from skipbench.runs import ledger

pytestmark = pytest.mark.slow
KILLS = 20


@pytest.fixture(scope="module")
def experiments(tiny):
    """Runs of many short epochs, so that a kill often falls inside a write."""
    precision = detect().fastest_precision  # By name, since `auto` is float32 on a cluster.
    return {
        "trophic_long": {"one": tiny("trophic", epochs=1_200, seeds=2)},
        "multipath_long": {"one": tiny("multipath", epochs=300, precision=precision)},
        "highway_long": {"one": tiny("highway", epochs=300, switch_at=0.3, precision=precision)},
    }


@pytest.fixture(scope="module")
def undisturbed(make_folder, experiments):
    folder = make_folder().write(**experiments)
    folder.run()
    return {name: folder.records(name) for name in experiments}


@contextmanager
def started(folder, *command):
    with (folder.path / "log").open("a") as log:
        # A shell's background job ignores Ctrl-C, and so would whatever it starts.
        options = {
            "start_new_session": True,
            "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        }
        process = psutil.Popen(command, cwd=folder.path, stdout=log, stderr=log, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_checkpointed(folder, since):
    with suppress(FileNotFoundError):
        return any(path.stat().st_mtime > since for path in folder.path.glob(".runs/*/checkpoint.pt"))


def gone(processes):
    with suppress(psutil.NoSuchProcess):
        return all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in processes)


def test_twenty_kills_leave_no_worker_and_change_no_bit(folder, experiments, undisturbed):
    folder.write(**experiments)
    chance, names = random.Random(0), list(experiments)
    for kill in range(KILLS):
        since, stop = time.time(), chance.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
        with started(folder, "skipbench", "run", names[kill % 3]) as job:
            wait_until(lambda since=since: has_checkpointed(folder, since))
            time.sleep(chance.uniform(0, 0.15))
            children = job.children(recursive=True)
            send = os.killpg if stop == signal.SIGINT else os.kill  # Ctrl-C reaches the whole group.
            send(job.pid, stop)
            assert job.wait(30) != 0
            wait_until(lambda children=children: gone(children), 10)
    assert "Traceback" not in (folder.path / "log").read_text()
    assert len(list(folder.path.glob(".runs/*/checkpoint.pt"))) == 4
    folder.run()
    assert {name: folder.records(name) for name in experiments} == undisturbed


def test_jobs_of_a_few_seconds_add_up_to_the_same_bits(folder, experiments, undisturbed):
    folder.write(**experiments)
    said = []
    while not said or "The time is up" in said[-1]:
        done = folder.command("skipbench", "run", "--minutes", "0.5")
        assert done.returncode == 0 and len(said) < 40, done.stderr
        said.append(done.stdout)
    assert any(": paused" in each for each in said)
    assert {name: folder.records(name) for name in experiments} == undisturbed


def test_two_jobs_with_other_values_both_reach_the_ledger(make_folder, demo, tiny):
    folder = (
        make_folder(share_data=False).give(demo, "emnist").write("small", trophic_a={"one": tiny("trophic")})
    )
    command = "skipbench", "run", "--set"
    with (
        started(folder, *command, "scales.small.trophic_a.period=4") as first,
        started(folder, *command, "scales.small.trophic_a.period=5") as second,
    ):
        assert (first.wait(600), second.wait(600)) == (0, 0)
    assert {run.settings["period"] for run in ledger.read(folder.path / "results/ledger").runs.values()} == {
        4,
        5,
    }


def test_two_jobs_on_one_store_both_end_with_the_right_result(folder, experiments, undisturbed):
    folder.write(**experiments)
    with started(folder, "skipbench", "run") as first, started(folder, "skipbench", "run") as second:
        assert (first.wait(600), second.wait(600)) == (0, 0)
    assert {name: folder.records(name) for name in experiments} == undisturbed


def test_a_cluster_gives_the_same_records_although_a_worker_is_killed(folder, experiments, undisturbed):
    folder.write(**experiments)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    with ExitStack() as stack:
        stack.enter_context(started(folder, "dask", "scheduler", "--port", str(port), *local))
        workers = [
            stack.enter_context(started(folder, "dask", "worker", address, "--nthreads", "1", *local))
            for _ in range(2)
        ]
        wait_until(lambda: (folder.path / "log").read_text().count("Registered to") == 2)
        job = stack.enter_context(
            started(folder, "env", f"SKIPBENCH_SCHEDULER={address}", "skipbench", "run")
        )
        wait_until(lambda: len(list(folder.path.glob(".runs/*/checkpoint.pt"))) >= 3)
        os.killpg(workers[0].pid, signal.SIGKILL)
        assert job.wait(600) == 0, (folder.path / "log").read_text()
    assert {name: folder.records(name) for name in experiments} == undisturbed
