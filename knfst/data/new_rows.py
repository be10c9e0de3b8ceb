"""Reading new rows as a model's training rows were read, for scoring."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, TypedDict

import numpy as np
import pandas as pd

from knfst.data.arrays.files import Variables, read_variables
from knfst.data.arrays.reader import find_variable, names_of, numbers_of
from knfst.data.dataset import Dataset, Notation
from knfst.data.formats import FORMATS, format_named
from knfst.data.payloads import Matrix, Payload, PixelRows, Table, Texts, numbered
from knfst.data.specs import DatasetSpec
from knfst.data.strings import string_array
from knfst.data.tables import columns
from knfst.data.tables.cells import ROW_NAMES, Cells, Column
from knfst.data.tables.files import frame_cells, read_cells
from knfst.data.tables.header import Dialect
from knfst.data.tables.reader import texts_of
from knfst.errors import InputError

Source: TypeAlias = str | Path | pd.DataFrame | np.ndarray
_DIALECT = ("header_row", "separator", "encoding", "sheet")
_SETTINGS = (*_DIALECT, "format", "missing", "letter_case", "rows")


class Layout(TypedDict):
    """All that reading new rows needs, as plain JSON."""

    kind: str
    columns: list[str]
    categories: dict[str, list[str]]
    by_position: bool  # the columns had no names
    image_shape: list[int] | None
    notation: Notation
    settings: dict[str, Any]  # the config's keys that bear on new files


def layout_of(spec: DatasetSpec, dataset: Dataset) -> Layout:
    options, payload = spec["options"], dataset.payload
    names = numbered(payload.values.shape[1] if isinstance(payload, Matrix) else 0)
    table = payload if isinstance(payload, Table) else Table(np.empty((0, len(names))))
    is_table = "file_columns" in dataset.notation
    return {
        "kind": payload.kind,
        "columns": table.columns,
        "categories": table.categories,
        "by_position": options.get("header") is False if is_table else table.columns == names,
        "image_shape": payload.shape if isinstance(payload, PixelRows) else None,
        "notation": dataset.notation,
        "settings": {k: options[k] for k in _SETTINGS if options.get(k) is not None},
    }


def payload_of(values: np.ndarray, layout: Layout) -> Payload:
    """Rows of numbers or texts, as the training rows were held."""
    if layout["kind"] == "text":
        return Texts(values)
    if layout["image_shape"]:
        return PixelRows(values, layout["image_shape"])
    return Table(values, layout["columns"], layout["categories"])


def read_new_rows(source: Source, layout: Layout, block_rows: int = 10_000) -> Iterator[Dataset]:
    """The rows in blocks, with the training columns in their training order.

    Labels are "" where there are none, and ids count the rows from 0 where there are none. A new
    category keeps its code from block to block.
    """
    layout, start = Layout(**layout), 0
    try:
        for block in _blocks(source, layout, block_rows):
            ids = block.ids if len(block.ids) else np.arange(start, start + len(block)).astype(str)
            yield replace(block, ids=ids)
            start += len(block)
        if not start:
            raise InputError("it has no rows.")
    except (InputError, OSError) as error:
        name = source if isinstance(source, (str, Path)) else "The new rows"
        raise InputError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def _blocks(source: Source, layout: Layout, size: int) -> Iterator[Dataset]:
    ids = np.empty(0)
    if isinstance(source, (str, Path)):
        path, settings = Path(source), layout["settings"]
        format = format_named(path.name) or settings.get("format")
        if not (format and FORMATS[format].holds_arrays):
            dialect = Dialect(
                _wanted(layout),
                is_new=True,
                has_text=layout["kind"] == "text",
                header=False if layout["by_position"] else None,
                **{key: settings[key] for key in _DIALECT if key in settings},
            )
            parts = read_cells(path, None if format_named(path.name) else format, dialect)
            yield from _table_blocks(parts, layout, size, layout["by_position"])
            return
        source, ids = _from_variables(read_variables(path, format), layout)
    if isinstance(source, pd.DataFrame):
        unnamed = isinstance(source.columns, pd.RangeIndex) and "0" not in layout["columns"]
        yield from _table_blocks(
            iter([frame_cells(source)]), layout, size, unnamed or layout["by_position"]
        )
        return
    rows = source if hasattr(source, "toarray") else np.asarray(source)
    if rows.ndim < 2 and layout["kind"] != "text":
        raise InputError(f"it must have a row for each case, and has shape {rows.shape}.")
    for start in range(0, rows.shape[0], size):
        part = (rows.tocsr() if hasattr(rows, "tocsr") else rows)[start : start + size]
        if layout["categories"] or layout["kind"] == "text" or part.dtype.kind not in "biuf":
            cells = frame_cells(pd.DataFrame(part.reshape(len(part), -1)))
            cells.place = lambda row, start=start: f"row {start + row + 1}"  # type: ignore[misc]
            block = _dataset(cells, layout, by_position=True)
        else:
            block = _from_numbers(numbers_of(part, "it"), layout)
        yield replace(block, ids=ids[start : start + size])


def _from_variables(arrays: Variables, layout: Layout) -> tuple[Any, np.ndarray]:
    id, given = layout["notation"].get("id"), layout["settings"].get("rows")
    others = [name for name in arrays if name != id]
    name = others[0] if len(others) == 1 else find_variable(arrays, given, ("x",), "rows")
    ids = names_of(arrays[id], "id", arrays[name].shape[0]) if id in arrays else np.empty(0)
    return arrays[name], ids


def _from_numbers(values: np.ndarray, layout: Layout) -> Dataset:
    values = values.reshape(len(values), -1)
    if values.shape[1] != len(layout["columns"]):
        raise _wrong_width(values.shape[1], layout)
    if len(codes := columns.Gaps(layout["settings"].get("missing")).numbers):
        values = np.where(np.isin(values, codes), np.nan, values)
    return Dataset(payload_of(values, layout), np.full(len(values), ""))


def _table_blocks(
    parts: Iterator[Cells], layout: Layout, size: int, by_position: bool
) -> Iterator[Dataset]:
    is_first = True
    for cells in parts:
        if is_first and len(cells.table):
            layout["notation"], is_first = _with_own_mark(cells, layout, by_position), False
        for start in range(0, n := len(cells.table), size):
            part = cells if n <= size else cells.take(np.arange(start, min(start + size, n)))
            yield _dataset(part, layout, by_position)


def _with_own_mark(cells: Cells, layout: Layout, by_position: bool) -> Notation:
    """The training notation, with another decimal mark if the start of the file proves one."""
    own, notation = _matched(cells, layout, by_position), layout["notation"]
    numeric = [cells.column(own[n]) for n in layout["columns"] if n not in layout["categories"]]
    gaps, usual = columns.Gaps(layout["settings"].get("missing")), notation.get("decimal", ".")
    return notation | {"decimal": columns.decimal_mark(numeric, gaps, None, usual)}


def _wanted(layout: Layout) -> list[str]:
    return [layout["notation"]["text"]] if layout["kind"] == "text" else layout["columns"]


def _matched(cells: Cells, layout: Layout, by_position: bool) -> dict[str, str]:
    """The new file's name for each training column that it has."""
    notation, wanted = layout["notation"], _wanted(layout)
    written = notation.get("file_columns", wanted)
    if cells.is_sparse or not by_position:
        found = {name: cells.find(name) for name in [*wanted, *written]}
        absent = [name for name in wanted if not found[name]]
        if absent and not cells.is_sparse:
            raise InputError(
                f"it lacks {len(absent)} of the model's columns: {', '.join(absent)[:400]}. "
                f"It has: {', '.join(cells.names)[:400]}."
            )
        return {name: name for name in wanted} | {k: own for k, own in found.items() if own}
    names = [name for name in cells.names if name != ROW_NAMES]
    if set(names) == set(wanted):  # a data frame with the positions as names, in any order
        return {name: name for name in wanted}
    unlabelled = [name for name in written if name != notation.get("label")]
    orders = {len(order): order for order in (unlabelled, written, wanted)}
    whole, shorter = orders.get(len(names)), orders.get(len(names) - 1)
    if shorter and cells.has_empty_end:  # a separator may end each line
        if whole and any(whole.index(name) != shorter.index(name) for name in wanted):
            raise InputError(
                "its last column is empty, which leaves open which column is which. Remove the "
                "separator that ends each line, or write the gaps as NA."
            )
        whole = whole or shorter
    if not whole:
        raise _wrong_width(len(names), layout)
    return dict(zip(whole, names, strict=False))


def _wrong_width(width: int, layout: Layout) -> InputError:
    needed = len(_wanted(layout))
    written = len(layout["notation"].get("file_columns", [])) or needed
    other = f", or the training file's {written} with or without the label" * (written != needed)
    return InputError(f"it has {width} columns, and needs the model's {needed}{other}.")


def _dataset(cells: Cells, layout: Layout, by_position: bool) -> Dataset:
    notation, settings, n = layout["notation"], layout["settings"], len(cells.table)
    own, gaps = _matched(cells, layout, by_position), columns.Gaps(settings.get("missing"))

    def names(role: Any, otherwise: np.ndarray) -> np.ndarray:
        if role not in own:
            return otherwise
        column = cells.column(own[role])
        return column.spread(string_array(column.names.tolist()))

    def numbers(name: str, column: Column) -> np.ndarray:
        if name in categories:
            keep_case = settings.get("letter_case") == "keep"
            codes, categories[name] = columns.as_codes(
                column, gaps, keep_case, known=categories[name]
            )
            return codes
        unit = notation.get("units", {}).get(name, "")
        read = columns.as_numbers(column, gaps, notation.get("decimal", "."), unit)
        assert read is not None  # with a unit given, words are an error
        return read[0]

    categories, values = dict(layout["categories"]), np.empty((n, len(layout["columns"])))
    for at, name in enumerate(layout["columns"]):
        values[:, at] = numbers(name, cells.column(own[name]))
    if "text" in notation:
        values = texts_of(cells.column(own[notation["text"]]))
    layout["categories"] = categories
    labels, ids = (
        names(notation.get("label"), np.full(n, "")),
        names(notation.get("id"), np.empty(0)),
    )
    return Dataset(payload_of(values, layout), labels, ids)
