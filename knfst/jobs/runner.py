"""Running each job's script in a process of its own.

Importing NumPy, SciPy and scikit-learn takes longer than most fits. So a run on one machine imports
them once, in `multiprocessing`'s fork server, and each job is a fork of that.
"""

import atexit
import os
import runpy
import signal
import sys
import traceback
from contextlib import suppress
from multiprocessing import forkserver, get_context
from multiprocessing.connection import Connection, wait
from pathlib import Path
from threading import Lock
from typing import Any

THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS"),
)


class Runner:
    """Until `warm_up`, as on a cluster's node, each job starts a new interpreter."""

    def __init__(self) -> None:
        self._context: Any = get_context("spawn")
        self._server: int | None = None
        # `multiprocessing` polls every child at each start, and two threads must not poll one.
        self._lock = Lock()

    def warm_up(self) -> None:
        forkserver.set_forkserver_preload(["knfst.jobs.preload"])
        with suppress(OSError):  # a temporary folder's path can be too long for the server's socket
            forkserver.ensure_running()
            self._context = get_context("forkserver")
            atexit.register(self._stop_server)

    def run(self, script: Path, job: Any) -> str | None:
        """Run `script` with `job` under the name `snakemake`. Gives the error, if it fails."""
        ours, theirs = self._context.Pipe(duplex=False)
        process = self._context.Process(target=_run_script, args=(script, job, theirs))
        with self._lock:
            process.start()
        theirs.close()
        error: str | None = (
            f"Error: a job's process was killed, perhaps for lack of memory. Its log is "
            f"{job.log[0]}. Run again with fewer --cores, or with more memory."
        )
        # A killed job's own workers may still hold the pipe open.
        with ours, suppress(EOFError):
            if ours in wait([ours, process.sentinel]):
                self._server, error = ours.recv()
        wait([process.sentinel])
        with self._lock:
            process.join()
        return error

    def _stop_server(self) -> None:
        """Wait for the server, so that `time` and a cluster's accounting count the jobs' CPU."""
        if self._server:
            with suppress(OSError):
                os.kill(self._server, signal.SIGTERM)
                os.waitpid(self._server, 0)


def limit_threads(threads: int) -> None:
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
    if threads > 1 and "numpy" in sys.modules:  # a loaded library has read the variables already
        from threadpoolctl import threadpool_limits

        threadpool_limits(threads)


def _run_script(script: Path, job: Any, pipe: Connection) -> None:
    limit_threads(job.threads)
    error = None
    try:
        runpy.run_path(str(script), {"snakemake": job})
    except SystemExit as stop:
        error = str(stop)
    except KeyboardInterrupt:
        error = "The run was interrupted."
    except Exception:
        error = f"{traceback.format_exc()}This is a fault in knfst. The job's log is {job.log[0]}."
    pipe.send((os.getppid(), error))
