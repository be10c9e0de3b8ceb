"""A table file's cells, under its header: text, except where the format has numbers."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from knfst.errors import InputError

SEPARATORS = (",", ";", "\t", "|")
HEADER_WITHIN = 50
MAX_TEXT_MEGABYTES = 500
Lines = list[tuple[int, list[Any]]]


@dataclass
class Cells:
    """`frame` is indexed by line numbers. `dropped` tells what was left out."""

    frame: pd.DataFrame
    separator: str | None = None
    dropped: list[str] = field(default_factory=list)


def tidy(text: Any) -> str:
    return " ".join(unicodedata.normalize("NFC", str(text)).split())


def key_of(name: Any) -> str:
    """What is left of a column's name without its letter case and spacing."""
    return tidy(str(name).replace("_", " ").replace("-", " ")).casefold()


def read_cells(
    path: Path,
    label: str,
    separator: str | None = None,
    encoding: str = "utf-8-sig",
    header_row: int | None = None,
    sheet: str | None = None,
) -> Cells:
    """The header is the first line that names the `label` column beside another."""
    if path.suffix.lower() == ".parquet":
        frame = _opened(pd.read_parquet, path)
        frame = frame.reset_index(drop=not any(frame.index.names))
        return Cells(frame.set_axis(range(1, len(frame) + 1)).rename(columns=tidy))
    if path.stat().st_size > MAX_TEXT_MEGABYTES * 10**6:
        raise InputError(f"it is over {MAX_TEXT_MEGABYTES} MB. Save it as Parquet.")
    if path.suffix.lower() == ".xlsx":
        return _from_sheets(path, label, header_row, sheet)
    return _from_text(_decoded(path, encoding), label, header_row, separator)


def _opened(read: Any, path: Path, **options: Any) -> Any:
    try:
        return read(path, **options)
    except Exception as error:  # damaged files raise errors of many kinds
        raise InputError(f"it cannot be read as {path.suffix}: {error}") from None


def _decoded(path: Path, encoding: str) -> str:
    try:
        return path.read_text(encoding=encoding).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"it is not text in the encoding {encoding} ({error}). Set `encoding`: cp1252 for "
            "Excel's plain CSV, utf-16 for its Unicode text."
        ) from None


def _from_text(text: str, label: str, header_row: int | None, separator: str | None) -> Cells:
    def lines(mark: str, limit: int | None = None) -> Lines:
        reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)
        try:
            return [(reader.line_num, row) for row in islice(reader, limit)]
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}. Is a quote left open?") from None

    marks = SEPARATORS if separator is None else [separator.replace("\\t", "\t")]
    tops = {mark: lines(mark, header_row or HEADER_WITHIN) for mark in marks}
    headers = {mark: _header(top, label, header_row) for mark, top in tops.items()}
    widths = {mark: len(tops[mark][at][1]) for mark, at in headers.items() if at is not None}
    if not widths:
        raise _no_header(label, tops.values(), "`separator`, `header_row` and `encoding`")
    mark = max(widths, key=widths.__getitem__)
    table = lines(mark)[headers[mark] :]
    for (before, _), (number, row) in pairwise(table):
        swallowed = (cell.partition("\n")[2].count(mark) for cell in row)
        if number > before + 1 and max(swallowed) >= widths[mark] - 1:
            raise InputError(f"a quote that opens in line {before + 1} runs on over other rows.")
    cells = _under_header(table, label)
    cells.separator = mark
    return cells


def _from_sheets(path: Path, label: str, header_row: int | None, sheet: str | None) -> Cells:
    frames = _opened(
        pd.read_excel, path, sheet_name=None, header=None, dtype=object, na_filter=False
    )
    if sheet is not None and sheet not in frames:
        raise InputError(f"it has no `sheet` {sheet!r}. Its sheets: {', '.join(frames)}.")
    sheets = {
        name: list(enumerate(frame.fillna("").to_numpy().tolist(), 1))
        for name, frame in frames.items()
        if sheet in (None, name)
    }
    headers = {name: _header(lines, label, header_row) for name, lines in sheets.items()}
    found = [name for name, at in headers.items() if at is not None]
    if not found:
        raise _no_header(label, sheets.values(), "`sheet` and `header_row`")
    if len(found) > 1:
        raise InputError(f"the sheets {', '.join(found)} all have that label. Set `sheet`.")
    return _under_header(sheets[found[0]][headers[found[0]] :], label)


def _filled(row: Sequence[Any]) -> list[str]:
    return [text for text in map(tidy, row) if text]


def _header(lines: Lines, label: str, header_row: int | None) -> int | None:
    for at, (number, row) in enumerate(lines[: header_row or HEADER_WITHIN]):
        names = _filled(row)
        if header_row in (None, number) and len(names) > 1 and key_of(label) in map(key_of, names):
            return at
    return None


def _no_header(label: str, readings: Iterable[Lines], settings: str) -> InputError:
    rows = [_filled(row) for lines in readings for _, row in lines[:HEADER_WITHIN]]
    widest = max(rows, key=len, default=[])
    seen = f"The widest line has: {repr(widest)[:300]}" if widest else "The file is empty"
    return InputError(f"no header line has a column {label!r}. {seen}. Check `label`, {settings}.")


def _under_header(lines: Lines, label: str) -> Cells:
    (start, header), *body = lines
    names = list(map(tidy, header))
    while not names[-1]:
        names.pop()
    at, width = list(map(key_of, names)).index(key_of(label)), len(names)
    kept, empty, repeated = {}, 0, 0
    for number, row in body:
        if not any(str(cell).strip() for cell in row):
            empty += 1
        elif len(row) > at and tidy(row[at]) == names[at] and _filled(row) == _filled(names):
            repeated += 1
        elif len(row) < width or _filled(row[width:]):
            raise InputError(
                f"line {number} has {len(row)} cells, and the header in line {start} has {width}. "
                "Mend or delete that line, quote cells that hold the separator, or set "
                "`separator` or `header_row`."
            )
        else:
            kept[number] = row[:width]
    counts = {
        "Lines above the header": start - 1,
        "Empty lines": empty,
        "Repeated headers": repeated,
    }
    frame = pd.DataFrame(list(kept.values()), index=list(kept), columns=names, dtype=object)
    return Cells(frame, dropped=[f"{what}: {count}." for what, count in counts.items() if count])
