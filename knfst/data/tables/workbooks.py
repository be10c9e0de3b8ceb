"""Excel workbooks."""

from collections.abc import Iterator
from typing import IO
from zipfile import is_zipfile

import numpy as np
import pandas as pd

from knfst.data.errors import ReadError
from knfst.data.tables.cells import Cells, table_of
from knfst.data.tables.header import Body, Dialect, confirmed, find_header, no_header
from knfst.errors import InputError


def read_excel(stream: IO[bytes], dialect: Dialect) -> Iterator[Cells]:
    is_xml = is_zipfile(stream)
    stream.seek(0)
    with pd.ExcelFile(stream, "openpyxl" if is_xml else "calamine") as book:
        names = list(map(str, book.sheet_names))
        if dialect.sheet not in (None, *names) and not dialect.is_new:
            raise InputError(
                f"it has no `sheet` {dialect.sheet!r}. Its sheets: {', '.join(names)}."
            )
        sheets = {}
        for name in [str(dialect.sheet)] if dialect.sheet in names else names:
            frame = pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
            sheets[name] = list(enumerate(frame.fillna("").to_numpy().tolist(), 1))
    tops = {name: lines[: dialect.top_lines] for name, lines in sheets.items()}
    headers = {name: found for name in tops if (found := find_header(tops[name], dialect))}
    if not headers:
        raise no_header(list(tops.values()), dialect, "`sheet`")
    most = max(header.merit for header in headers.values())
    name, *others = (name for name in headers if headers[name].merit == most)
    if others:
        raise ReadError(
            f"the sheets {', '.join([name, *others])} all have a table.", "Set `sheet`."
        )
    body = Body(header := confirmed(headers[name], tops[name], dialect))
    rows = dict(body.rows(sheets[name][header.rows_from :]))
    frame = pd.DataFrame(list(rows.values()), columns=range(len(header.names)), dtype=object)
    frame = frame.mask(frame == "")
    table = table_of(zip(header.names, (column for _, column in frame.items()), strict=True))
    cells = body.cells(table, np.array(list(rows)))
    if is_xml and rows and frame.isna().any(axis=None):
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
