import os
import signal
import subprocess
import sys
import time

import pytest

JOBS = """
import signal, torch
from skipbench.execution.processes import Job, run_jobs

def killed(device, on_progress):
    signal.raise_signal(signal.SIGKILL)

def greedy(device, on_progress):
    torch.empty(2**55)

def sound(device, on_progress):
    print("threads", torch.get_num_threads())

if __name__ == "__main__":
    jobs = [Job(work.__name__, work) for work in (killed, greedy, sound)]
    for job, error in run_jobs(jobs, ["cpu"]).items():
        print(job.label, error)
"""


def test_a_worker_that_dies_or_runs_out_of_memory_takes_no_other_with_it(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    done = subprocess.run([sys.executable, tmp_path / "jobs.py"], text=True, capture_output=True, check=True)
    sound, killed, greedy = done.stdout.splitlines()
    assert sound == "threads 1" and "Traceback" not in done.stderr
    assert killed.startswith("killed Its worker was killed") and greedy.startswith("greedy Out of memory")


@pytest.mark.parametrize(
    "delay", [0.3, *(pytest.param(each, marks=pytest.mark.slow) for each in (0, 2, 4, 6))]
)
def test_ctrl_c_while_workers_start_gives_one_line(folder, tiny, delay):
    folder.write(trophic_a={"one": tiny("trophic", seeds=2, epochs=5_000)})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A shell's background jobs inherit a Ctrl-C that is ignored.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(["skipbench", "run"], cwd=folder.path, start_new_session=True, **pipes) as job:
        assert any(line.startswith("Training") for line in job.stdout)
        time.sleep(delay)
        os.killpg(job.pid, signal.SIGINT)
        assert job.stderr.read() == "Stopped. The same command goes on from the last checkpoint.\n"
    assert job.returncode == 130
