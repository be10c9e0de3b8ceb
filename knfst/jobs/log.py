"""A job's log file."""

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
    try:
        yield
    except (InputError, OSError) as error:
        logging.error("%s", error, exc_info=isinstance(error, OSError))
        sys.exit(f"Error: {error}")
    except Exception:
        logging.exception("The job failed.")
        raise
    logging.info("Finished in %.1f s.", perf_counter() - start)
