"""Finding where a table starts in a text file or worksheet, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from knfst.data.tables.cells import ROW_NAMES, Cells, key_of, tidy
from knfst.data.tables.columns import MISSING
from knfst.errors import InputError

HEADER_WITHIN = 50
_ROWS_LOOKED_AT = 10
Line = tuple[int, list[Any]]  # its number and its cells
Lines = list[Line]
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    """How to read a table's file. All but the first three are keys of the config."""

    names: Sequence[str]  # the header is the first line that has most of these
    is_new: bool = False  # rows to score, whose file the config did not describe
    has_text: bool = False
    header: bool | None = None
    header_row: int | None = None
    separator: str | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None

    @property
    def top_lines(self) -> int:
        """How many lines show the header and the kind of rows below it."""
        return (self.header_row or 0) + 2 * HEADER_WITHIN


@dataclass(frozen=True)
class Header:
    names: list[str]
    line: int  # the header's or, without one, the first row's
    rows_from: int  # the position of the first row among the lines
    matches: int = 0


class Body:
    """The lines below a header. It counts those that hold no row."""

    def __init__(self, header: Header) -> None:
        self.header, self.last_line = header, 0
        above = "Lines above the header" if header.matches else "Lines above the table"
        self.counts = Counter({above: header.line - 1})

    def rows(self, lines: Iterable[Line]) -> Iterator[Line]:
        names, width = self.header.names, len(self.header.names)
        for self.last_line, row in lines:
            if len(row) == width and tidy(row[-1]) not in ("", names[-1]):
                yield self.last_line, row
            elif _is_empty(row):
                self.counts["Empty lines"] += 1
            elif self.header.matches and filled(row) == filled(names):
                self.counts["Repeated headers"] += 1
            elif len(row) < width or filled(row[width:]):
                raise InputError(
                    f"line {self.last_line} has {len(row)} cell{'s' * (len(row) > 1)}, and "
                    f"line {self.header.line} has "
                    f"{width}. Mend or delete that line, quote cells that hold the separator, or "
                    "check `separator`."
                )
            else:
                yield self.last_line, row[:width]

    def cells(self, table: pa.Table, numbers: np.ndarray) -> Cells:
        dropped = [f"{what}: {count}." for what, count in self.counts.items() if count]
        return Cells(table, lambda row: f"line {numbers[row]}", dropped=dropped)


def filled(row: Sequence[Any]) -> list[str]:
    return [text for text in map(tidy, row) if text]


def find_header(lines: Lines, dialect: Dialect) -> Header | None:
    """`lines` are the first lines of one reading of the file: one separator, or one sheet."""
    if dialect.header is False:
        return _numbered(lines, dialect)
    keys, found = set(map(key_of, dialect.names)), []
    for at, (number, row) in enumerate(lines[: max(dialect.header_row or 0, HEADER_WITHIN)]):
        names = filled(row)
        if dialect.is_new or (dialect.header_row in (None, number) and len(names) > 1):
            found.append((len(keys.intersection(map(key_of, names))), len(names) > 1, -at))
            if found[-1][:2] == (len(keys), True):
                break
    matches, _, earliest = max(found, default=(0, False, 0))
    start = -earliest if matches else None
    is_declared = keys & {"first", "last"} and (dialect.header or dialect.header_row)
    if start is None and (is_declared or not keys):
        start = _first_row([line for line in lines if dialect.header_row in (None, line[0])], lines)
    if start is None:
        return None
    return Header(_trimmed(lines[start][1]), lines[start][0], start + 1, matches)


def no_header(readings: Sequence[Lines], dialect: Dialect, setting: str) -> InputError:
    widest = max((filled(row) for lines in readings for _, row in lines), key=len, default=[])
    seen, name = f"The widest line has: {repr(widest)[:300]}.", str(next(iter(dialect.names), ""))
    if not widest:
        return InputError("the file is empty.")
    if dialect.header is False:
        return InputError(f"its lines do not divide into equal columns. {seen} Check {setting}.")
    advice = f"Check `label`, {setting}, `header_row` and `encoding`."
    if dialect.is_new:
        advice = "It needs the columns that the model was fitted on."
    elif any(re.fullmatch(r"\d+:\S+", cell) for cell in widest[1:]):
        advice = "If it is in LIBSVM's format, set `format: libsvm`."
    elif name in ("first", "last") or name.isdigit() or any(map(_is_number, widest)):
        advice = f"If it has no header, set `header: false`. Otherwise c{advice[1:]}"
    return InputError(f"no header line has a column {name!r}. {seen} {advice}")


def confirmed(header: Header, lines: Lines, dialect: Dialect, quoted: bool = False) -> Header:
    """The header, unless it is a row of data; with a column for row names, if R wrote them."""
    below = [row for _, row in lines[header.rows_from :] if not _is_empty(row)]
    rows = [_trimmed(row) for row in below[:_ROWS_LOOKED_AT]]
    if dialect.header is False or not rows:
        return header
    if not (dialect.header or dialect.header_row or dialect.is_new):
        wanted = key_of((dialect.names or header.names)[0])
        label = next(name for name in header.names if key_of(name) == wanted)
        at = header.names.index(label)
        recurs = any(row[at : at + 1] == [label] and row != header.names for row in rows)
        has_numbers = any(map(_is_number, header.names))
        are_names = _counts_columns(header.names) or _has_word_over_numbers(header.names, rows)
        if has_numbers and (_is_number(label) or recurs) and not are_names:
            raise InputError(
                f"line {header.line} has the `label` {label!r}, but looks like a row of data. If "
                "the file has no header, set `header: false`, and give `label` as a position. "
                f"If that line is the header, set `header_row: {header.line}`."
            )
    firsts, width = [row[0] for row in rows], len(header.names) + 1
    is_longer = set(map(len, below)) == {width}
    # Bare numbers before a comma can be the front of a decimal fraction.
    could_name = quoted or not any(map(_is_number, firsts))
    if is_longer and could_name and width in map(len, rows) and len(set(firsts)) == len(rows):
        return Header([ROW_NAMES, *header.names], header.line, header.rows_from)
    return header


def _numbered(lines: Lines, dialect: Dialect) -> Header | None:
    start = _first_row(lines, lines, least=1 if dialect.is_new else 2)
    if start is None:
        return None
    below = [row for _, row in lines[start:] if not _is_empty(row)]
    first, *rows = map(_trimmed, below[:_ROWS_LOOKED_AT])
    width = len(below[0])
    while not dialect.is_new and all(_is_empty(row[width - 1 :]) for row in below):
        width -= 1  # a separator ends each line
    names = [str(at + 1) for at in range(width)]
    has_names = not any(map(_is_number, first)) and _has_word_over_numbers(first, rows)
    if has_names and not dialect.is_new:
        raise InputError(
            f"line {lines[start][0]} looks like a header: {repr(first)[:200]}. Remove "
            "`header: false`, and name the columns as that line does."
        )
    # pandas numbers unnamed columns, which a short row of whole numbers may do by chance.
    is_telling = width > 4 or not all(cell.isdigit() for row in rows for cell in row)
    has_names |= (
        dialect.is_new and width > 2 and bool(rows) and is_telling and _counts_columns(first)
    )
    return Header(names, lines[start][0], start + has_names)


def _first_row(candidates: Lines, lines: Lines, least: int = 2) -> int | None:
    """The position of the first line that is no title or comment, if most are as wide."""
    rows = [
        (number, row)
        for number, row in candidates
        if not (_is_empty(row) or re.match(r"#( |$)|%", str(row[0])))
    ]
    for width, count in Counter(len(row) for _, row in rows).most_common(1):
        if width >= least and count >= len(rows) / 2:
            starts = (line for line in rows if width == 1 or not _is_title(line[1]))
            return next(map(lines.index, starts), None)
    return None


def _is_title(row: list[Any]) -> bool:
    return _is_empty(row[1:]) and not _is_number(tidy(row[0]))


def _counts_columns(names: list[str]) -> bool:
    numbers = list(filter(None, names))
    return any(numbers == [str(at + start) for at in range(len(numbers))] for start in (0, 1))


def _has_word_over_numbers(first: list[str], rows: list[list[str]]) -> bool:
    for at, name in enumerate(first):
        if name.lower() not in ("", *MISSING) and not _is_number(name):
            below = [row[at] for row in rows if row[at:] and row[at].lower() not in ("", *MISSING)]
            if below and all(map(_is_number, below)):
                return True
    return False


def _is_empty(row: Sequence[Any]) -> bool:
    return not any(str(cell).strip() for cell in row)


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _trimmed(row: Sequence[Any]) -> list[str]:
    cells = list(map(tidy, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells
