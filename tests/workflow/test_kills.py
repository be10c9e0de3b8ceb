import os
import signal
import subprocess
import time

import pytest


def kill_when(project, condition, *options, delay=0):
    command = project.command(*options, cores=1)
    running = subprocess.Popen(command, cwd=project.folder, env=project.env, start_new_session=True)
    try:
        while running.poll() is None and not condition():
            time.sleep(0.002)
        time.sleep(delay)
    finally:
        os.killpg(running.pid, signal.SIGKILL)
    assert running.wait() == -signal.SIGKILL


@pytest.mark.slow
def test_a_run_killed_ten_times_resumes_to_the_same_tables(finished, new_project):
    project = new_project(splits_per_job=1)

    def started():
        return sum(name.endswith(".log") for *_, own in os.walk(project.results) for name in own)

    # Each kill comes a little after a later job has started. The last leaves its lock behind.
    for kill in range(10):
        options = ["--nolock"] if kill < 9 else []
        wanted = max(started() + 1, 2 * kill)
        kill_when(project, lambda n=wanted: started() >= n, *options, delay=0.004 * kill)
    assert "cannot be locked" in project.tabulate(succeeds=False)
    project.run("--unlock")
    project.tabulate()
    project.assert_same_tables(finished)
