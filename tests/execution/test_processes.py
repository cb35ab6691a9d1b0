import subprocess
import sys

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
