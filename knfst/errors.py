"""The error for faults that the user can mend, and what its messages share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """A fault in a config, a data file or a results folder; the workflow shows only its message."""


@contextmanager
def faults_in(place: str, *also: type[OSError]) -> Iterator[None]:
    """Put `place` before the message of an InputError, or of an error that counts as one."""
    caught: tuple[type[Exception], ...] = (InputError, *also)
    try:
        yield
    except caught as error:
        raise InputError(f"{place}: {getattr(error, 'strerror', None) or error}") from None


def abridged(items: Sequence[str], most: int) -> str:
    """The first few, and how many more there are."""
    return ", ".join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)
