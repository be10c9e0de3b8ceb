"""A table that may come as a training and a test file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from knfst.data.dataset import UNLABELLED, division_of
from knfst.data.tables.cells import Cells
from knfst.data.tables.files import frame_cells, read_cells
from knfst.data.tables.header import Dialect
from knfst.errors import InputError


def read_joined(
    paths: list[Path], format: str | None, dialect: Dialect
) -> tuple[Cells, np.ndarray | None]:
    """The cells of one file, or of two with their division. Columns match by name."""
    if isinstance(paths[0], pd.DataFrame):
        return frame_cells(paths[0]), None
    if len(paths) == 1:
        (cells,) = read_cells(paths[0], format, dialect)
        return cells, None
    test = _part(paths[1], format, dialect)
    train = _part(paths[0], format, replace(dialect, names=list(test.names), needs_names=False))
    label = test.find(dialect.names[0]) if dialect.needs_names else None
    label = label or (list(test.names)[-1] if list(dialect.names) == ["last"] else None)
    if label and not train.find(label):
        normal = pa.array([UNLABELLED] * len(train.table), pa.string())
        train = replace(train, table=train.table.append_column(label, normal))
    names = [name for name, written in train.names.items() if written]
    only_test = [name for name, written in test.names.items() if written and not train.find(name)]
    absent = [name for name in names if not test.find(name)] + only_test
    if absent and not train.is_sparse:
        raise InputError(
            f"only one of {paths[0].name} and {paths[1].name} has the column {absent[0]!r}."
        )
    n, faults = len(train.table), train.faults | test.faults
    train.faults = test.faults = {}  # they count only once a column is used
    table = pa.table(
        [
            _stacked(train.column(name).cells, test.column(test.find(name) or name).cells)
            for name in names + only_test
        ],
        [train.names.get(name, name) for name in names + only_test],
    )
    cells = replace(
        train,
        table=table,
        place=lambda row: train.place(row) if row < n else test.place(row - n),
        faults=faults,
        dropped=train.dropped + test.dropped,
    )
    return cells, division_of([n, len(test.table)])


def _part(path: Path, format: str | None, dialect: Dialect) -> Cells:
    """One of two files, which its messages must name."""
    try:
        (cells,) = read_cells(path, format, dialect)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return replace(
        cells,
        place=lambda row: f"{cells.place(row)} of {path.name}",
        dropped=[f"{path.name}: {note}" for note in cells.dropped],
    )


def _stacked(above: pa.ChunkedArray, below: pa.ChunkedArray) -> pa.ChunkedArray:
    if above.type != below.type:
        common = pa.string() if pa.string() in (above.type, below.type) else pa.float64()
        above, below = above.cast(common, safe=False), below.cast(common, safe=False)
    return pa.chunked_array([*above.chunks, *below.chunks], above.type)
