"""What `knfst fit` and `knfst score` write: files, warnings and the closing line."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from scipy.special import bdtrc
from tqdm import tqdm

from knfst.errors import InputError
from knfst.files import atomic
from knfst.report.tables.formats import csv_text

_CHANCE = 0.01


def checked_output(path: Path, inputs: Iterable[str | Path]) -> Path:
    """The file to write, unless writing it would destroy an input or a folder."""
    if path.exists():
        if not path.is_file():
            raise InputError(f"-o must name a file, and {path} is a folder or a device.")
        if any(Path(each).exists() and path.samefile(each) for each in inputs):
            raise InputError(f"-o names {path}, which is an input. Choose another file.")
    return path.resolve()


def write_verdicts(blocks: Iterable[pd.DataFrame], path: Path) -> tuple[int, int]:
    """Write all of them as CSV, or nothing. Gives the number of flagged rows, and of all."""
    flagged = total = 0
    with (
        atomic(path) as partial,
        partial.open("w", encoding="utf-8", newline="") as stream,
        tqdm(desc="Scoring", unit=" rows", delay=2, mininterval=1) as progress,
    ):
        for block in blocks:
            text = csv_text(block)
            stream.write(text.partition("\n")[2] if total else text)
            flagged, total = flagged + int(block["is_novel"].sum()), total + len(block)
            progress.update(len(block))
    return flagged, total


def closing_line(flagged: int, total: int, rate: float) -> str:
    is_excess = flagged > 0 and bdtrc(flagged - 1, total, rate) < _CHANCE
    return (
        f"Flagged {flagged:,} of {total:,} rows ({flagged / total:.1%}), against a nominal "
        f"{100 * rate:g}% of known rows."
        + " So many suggest novel rows, or known ones that have drifted."
        * bool(is_excess)
    )


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each warning once, without a line of our source."""
    shown = set()

    def show(message: Warning | str, *_: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            print(f"Warning: {message}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.showwarning = show  # type: ignore[assignment]
        yield
