"""The facts about a machine that bear on a job's numbers and times."""

import platform
import re
from pathlib import Path
from typing import TypedDict

from threadpoolctl import threadpool_info


class Machine(TypedDict):
    cpu: str
    blas: str
    blas_threads: int | None
    python: str
    platform: str


def describe_machine() -> Machine:
    blas = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {
        "cpu": _cpu(),
        "blas": ", ".join(sorted({f"{pool['internal_api']} {pool['version']}" for pool in blas})),
        "blas_threads": max((pool["num_threads"] for pool in blas), default=None),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    }


def _cpu() -> str:
    """On Linux, `platform.processor()` gives the architecture at most."""
    listing = Path("/proc/cpuinfo")
    model = listing.exists() and re.search(r"model name\s*: (.+)", listing.read_text())
    return model[1] if model else platform.processor()
