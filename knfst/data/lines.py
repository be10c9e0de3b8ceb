"""Text files and worksheets, which have lines of cells and no declared columns."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from knfst.data.cells import Cells, table_of
from knfst.data.header import (
    BLANKS,
    HEADER_WITHIN,
    Dialect,
    Header,
    confirmed,
    filled,
    find_header,
    no_header,
)
from knfst.errors import InputError

SEPARATORS = ("\t", ";", "|", ",", BLANKS)  # a comma may also be a decimal mark, so it comes late
_CELLS_AT_ONCE = 100_000
Line = tuple[int, list[Any]]


def read_text(stream: IO[bytes], dialect: Dialect) -> Iterator[Cells]:
    text = io.TextIOWrapper(stream, dialect.encoding)
    top = [line.removeprefix("\ufeff") for line in islice(text, _top_lines(dialect))]
    given = [dialect.separator.replace("\\t", "\t")] if dialect.separator else []
    marks = given if given and not dialect.is_new else [*given, *SEPARATORS]
    readings = {mark: list(_split(top, mark)) for mark in marks}
    headers = {m: found for m in marks if (found := find_header(readings[m], dialect))}
    if BLANKS in headers and not given:  # any title has blanks, so the next line must agree
        below = (row for _, row in readings[BLANKS][headers[BLANKS].rows_from :] if row)
        if len(next(below, [])) < len(headers[BLANKS].names):
            del headers[BLANKS]
    if not headers:
        raise no_header(list(readings.values()), dialect, "`separator`")

    def merit(mark: str) -> tuple[int, ...]:
        width = len(headers[mark].names)
        if dialect.header is False:
            return (width > 1,)
        return headers[mark].matches, mark != BLANKS, width, mark == ","

    mark = max(headers, key=merit)
    quoted = mark != "," or top[-1].startswith('"')
    header = confirmed(headers[mark], readings[mark], dialect, quoted)
    width, counts = len(header.names), Counter[str]()
    lines = _split(chain(top, text), mark, None if dialect.has_text else width, dialect.has_text)
    rows = _rows(lines, header, counts)
    has_empty_end = not any(filled(r[width - 1 :]) for _, r in readings[mark][header.rows_from :])
    while True:
        numbers, batches = _batches(islice(rows, dialect.block_rows), width)
        columns = [pa.chunked_array([b[at] for b in batches], pa.string()) for at in range(width)]
        cells = _cells(pa.table(columns, header.names), numbers, counts)
        yield replace(cells, separator=mark, has_empty_end=has_empty_end)
        if len(numbers) != dialect.block_rows:
            return


def read_excel(stream: IO[bytes], dialect: Dialect) -> Iterator[Cells]:
    with pd.ExcelFile(stream) as book:
        names = list(map(str, book.sheet_names))
        if dialect.sheet not in (None, *names) and not dialect.is_new:
            raise InputError(
                f"it has no `sheet` {dialect.sheet!r}. Its sheets: {', '.join(names)}."
            )
        sheets = {}
        for name in [str(dialect.sheet)] if dialect.sheet in names else names:
            frame = pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
            sheets[name] = list(enumerate(frame.fillna("").to_numpy().tolist(), 1))
        has_formulas = book.engine == "openpyxl"
    tops = {name: lines[: _top_lines(dialect)] for name, lines in sheets.items()}
    headers = {name: found for name in tops if (found := find_header(tops[name], dialect))}
    if not headers:
        raise no_header(list(tops.values()), dialect, "`sheet`")
    most = max(header.matches for header in headers.values())
    name, *others = (name for name in headers if headers[name].matches == most)
    if others:
        raise InputError(
            f"the sheets {', '.join([name, *others])} all have the table. Set `sheet`."
        )
    header, counts = confirmed(headers[name], tops[name], dialect), Counter[str]()
    rows = dict(_rows(sheets[name], header, counts))
    frame = pd.DataFrame(list(rows.values()), columns=range(len(header.names)), dtype=object)
    frame = frame.mask(frame == "")
    table = table_of(zip(header.names, (column for _, column in frame.items()), strict=True))
    cells = _cells(table, list(rows), counts)
    if has_formulas and rows and frame.isna().any(axis=None):
        for line, at in _uncomputed(stream, name):
            if line in rows and at < len(header.names):
                cells.faults.setdefault(
                    header.names[at],
                    f"column {header.names[at]!r} has a formula without a stored value in line "
                    f"{line}. Open and save the file in a spreadsheet program, or list the column "
                    "under `drop`.",
                )
    yield cells


def _uncomputed(stream: IO[bytes], sheet: str) -> Iterator[tuple[int, int]]:
    """The line and column position of each formula that no program has computed."""
    from openpyxl import load_workbook

    books = (load_workbook(stream, read_only=True, data_only=flag) for flag in (False, True))
    for rows in zip(*(book[sheet].iter_rows() for book in books), strict=True):
        for written, stored in zip(*rows, strict=True):
            if written.data_type == "f" and stored.value is None and stored.data_type == "n":
                yield written.row, written.column - 1


def _top_lines(dialect: Dialect) -> int:
    return (dialect.header_row or 0) + 2 * HEADER_WITHIN


def _split(
    text: Iterable[str], mark: str, width: int | None = None, strict: bool = False
) -> Iterator[Line]:
    """A quote left open shows as a cell that holds a row of `width` cells, or else by `strict`."""
    if mark == BLANKS:
        text = (line.replace("\t", " ").strip() + "\n" for line in text)
    reader, before = csv.reader(text, delimiter=mark, skipinitialspace=True, strict=strict), 0
    try:
        for row in reader:
            number = reader.line_num
            if width and number > before + 1:
                swallowed = max(cell.partition("\n")[2].count(mark) for cell in row)
                if swallowed >= width - 1 > 0:
                    raise InputError(
                        f"a quote that opens in line {before + 1} runs on over other rows."
                    )
            yield (before := number), row
    except csv.Error as error:
        raise InputError(f"line {before + 1}: {error}. Is a quote left open?") from None


def _rows(lines: Iterable[Line], header: Header, counts: Counter[str]) -> Iterator[Line]:
    """The lines that hold a row. `counts` is told of the others."""
    names, width = filled(header.names), len(header.names)
    has_names = header.matches > 0
    suspect = {"", header.names[-1]}
    counts["Lines above the header" if has_names else "Lines above the table"] = header.line - 1
    for number, row in islice(lines, header.rows_from, None):
        if len(row) == width and str(row[-1]).strip() not in suspect:
            yield number, row
        elif not any(str(cell).strip() for cell in row):
            counts["Empty lines"] += 1
        elif has_names and filled(row) == names:
            counts["Repeated headers"] += 1
        elif len(row) < width or filled(row[width:]):
            raise InputError(
                f"line {number} has {len(row)} cells, and line {header.line} has {width}. Mend or "
                "delete that line, quote cells that hold the separator, or check `separator`."
            )
        else:
            yield number, row[:width]


def _batches(rows: Iterator[Line], width: int) -> tuple[list[int], list[list[pa.Array]]]:
    """Line numbers, and columns in pieces, so that few cells are Python strings at once."""
    numbers, batches = list[int](), list[list[pa.Array]]()
    while True:
        cells: list[str] = []
        for number, row in islice(rows, max(200, _CELLS_AT_ONCE // width)):
            numbers.append(number)
            cells += row
        if not cells:
            return numbers, batches
        by_column = np.arange(len(cells)).reshape(-1, width).T
        flat, n = pa.array(cells, pa.string()).take(by_column.ravel()), by_column.shape[1]
        batches.append([flat.slice(at * n, n) for at in range(width)])


def _cells(table: pa.Table, numbers: list[int], counts: Counter[str]) -> Cells:
    lines = np.array(numbers)
    dropped = [f"{what}: {count}." for what, count in counts.items() if count]
    return Cells(table, lambda row: f"line {lines[row]}", dropped=dropped)
