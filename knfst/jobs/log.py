"""A job's log file."""

import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from knfst.errors import InputError


@contextmanager
def logged(path: str) -> Iterator[None]:
    """Log warnings and failures. A fault that the user can mend ends the job with no traceback."""
    logging.basicConfig(filename=path, filemode="w", encoding="utf-8", level=logging.INFO)
    logging.captureWarnings(True)
    start = perf_counter()
    gc.freeze()  # imported modules stay, so the collector need not walk them again and again
    try:
        yield
    except InputError as error:
        logging.error("%s", error)
        sys.exit(f"\nError: {error}\n")
    except Exception:
        logging.exception("The job failed.")
        raise
    logging.info("Finished in %.1f s.", perf_counter() - start)
    gc.freeze()  # the process ends next, and a last collection would cost up to 0.2 s
