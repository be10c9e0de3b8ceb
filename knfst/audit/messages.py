"""What the checks share: when a fault is worth a warning, and how rows and columns are named."""

from collections.abc import Iterator, Sequence

from knfst.errors import abridged

Found = Iterator[tuple[str, str]]  # the name of each finding, and its message

# A fault in this share of the known or of the novel test rows can move the AUC by as much.
NOTABLE_SHARE = 0.05
_NAMED = 4
_LONGEST_NAME = 60


def listed(names: Sequence[object]) -> str:
    return abridged([repr(str(name)[:_LONGEST_NAME]) for name in names], _NAMED)


def columns_named(names: Sequence[str]) -> str:
    return f"{'column' if len(names) == 1 else 'columns'} {listed(names)}"
