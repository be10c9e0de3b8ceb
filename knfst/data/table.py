"""A user's table as a dataset: which column is what."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from knfst.data import columns
from knfst.data.cells import key_of, read_cells, tidy
from knfst.data.dataset import TEST, TRAIN, UNUSED, Dataset, side_named
from knfst.errors import InputError


def read_table(
    paths: list[Path],
    label: str,
    id: str | None = None,
    group: str | None = None,
    split: str | None = None,
    drop: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Sequence[str] | None = None,
    letter_case: str | None = None,
    decimal: str | None = None,
    **layout: Any,
) -> Dataset:
    cells = read_cells(paths[0], label, **layout)
    frame, dropped = cells.frame, cells.dropped
    if (unnamed := frame.columns == "").any():
        dropped.append(f"Columns without a name: {unnamed.sum()}.")
        frame = frame.loc[:, ~unnamed]
    if (twice := frame.columns.duplicated()).any():
        raise InputError(f"two columns are called {frame.columns[twice][0]!r}. Rename one.")
    given = {"label": label, "id": id, "group": group, "split": split}
    roles = {key: _column(frame, name, key) for key, name in given.items() if name is not None}
    unwanted = [_column(frame, name, "drop") for name in drop]
    if unwanted:
        dropped.append(f"Columns under drop: {', '.join(unwanted)}.")

    labels = _labels(frame[roles["label"]], missing, letter_case)
    if labels.empty:
        raise InputError(f"it has no rows with a label in the column {roles['label']!r}.")
    if len(labels) < len(frame):
        dropped.append(f"Rows without a label: {len(frame) - len(labels)}.")
        frame = frame.loc[labels.index]
    features = frame.drop(columns=[*roles.values(), *unwanted])
    declared = [_column(frame, name, "categorical") for name in categorical]
    words = columns.MISSING if missing is None else missing
    values, is_text = _features(features, declared, words, decimal, cells.separator, letter_case)
    if blank := [name for name in features if name not in values]:
        dropped.append(f"Empty columns: {', '.join(blank)}.")
    if values.empty:
        raise InputError("no column is left as a feature.")

    named = {key: _complete(frame[roles[key]], key) for key in roles if key != "label"}
    groups = named["group"].str.casefold().to_numpy(str) if "group" in named else None
    division = _division(named["split"], groups) if "split" in named else None
    if division is not None and (unused := int((division == UNUSED).sum())):
        dropped.append(f"Validation rows, which no protocol uses: {unused}.")
    return Dataset(
        values.to_numpy(float),
        labels.to_numpy(str),
        ids=named["id"].to_numpy(str) if "id" in named else np.empty(0),
        groups=groups,
        categorical=np.array(is_text, dtype=bool),
        columns=list(values),
        divisions=None if division is None else division[None],
        card={"dropped": dropped, "categories": values.loc[:, is_text].nunique().to_dict()},
    )


def _column(frame: pd.DataFrame, name: Any, key: str) -> str:
    alike = [column for column in frame if key_of(column) == key_of(name)]
    if tidy(name) not in frame and len(alike) != 1:
        raise InputError(f"`{key}` names no column: {name!r}. It has: {', '.join(frame)[:400]}.")
    return tidy(name) if tidy(name) in frame else str(alike[0])


def _names(column: pd.Series) -> pd.Series:
    """Text that names something. A spreadsheet's 3.0 is the name 3."""
    return columns.as_text(column).str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)


def _complete(column: pd.Series, key: str) -> pd.Series:
    text = _names(column)
    if (text == "").any():
        raise InputError(f"the `{key}` column is empty in line {(text == '').idxmax()}.")
    return text


def _labels(column: pd.Series, missing: Sequence[str] | None, letter_case: str | None) -> pd.Series:
    labels = columns.without_missing(_names(column), missing or ())
    doubtful = labels[labels.str.lower().isin(columns.MISSING)]
    if missing is None and len(doubtful):
        raise InputError(
            f"the label {doubtful.iloc[0]!r} in line {doubtful.index[0]} can be a class or a gap. "
            "List it under `missing` to drop such rows, or give a `missing` list without it."
        )
    usual = labels.groupby(labels.str.casefold()).transform("first")
    if letter_case is None and (odd := labels != usual).any():
        line = odd.idxmax()
        raise InputError(
            f"the labels {usual[line]!r} and {labels[line]!r} (line {line}) differ only in letter "
            "case. Set `letter_case` to ignore (one class) or keep (two)."
        )
    return usual if letter_case == "ignore" else labels


def _features(
    frame: pd.DataFrame,
    declared: list[str],
    missing: Sequence[str],
    decimal: str | None,
    separator: str | None,
    letter_case: str | None,
) -> tuple[pd.DataFrame, list[bool]]:
    """The columns that hold anything as numbers, and which of them are codes of categories."""
    cells = {}
    for name, column in frame.items():
        # A code for gaps such as -999 is matched as it is written.
        has_codes = any(map(str.isdigit, "".join(map(str, missing))))
        is_number = column.infer_objects().dtype.kind in "iuf" and name not in declared
        if is_number and not has_codes:
            cells[name] = column.dropna().astype(float)
        else:
            text = _names(column) if is_number or name in declared else columns.as_text(column)
            cells[name] = columns.without_missing(text, missing)
    texts = {name: column for name, column in cells.items() if column.dtype != float}
    undeclared = [text for name, text in texts.items() if name not in declared]
    decimal = decimal or columns.decimal_mark(undeclared, separator)
    values, is_text = {}, []
    for name, column in cells.items():
        if column.empty:
            continue
        numbers = column
        if name in texts:
            numbers = None if name in declared else columns.as_numbers(column, decimal)
        is_text.append(numbers is None)
        if numbers is None:
            numbers = columns.as_codes(column, letter_case == "keep", name in declared)
        else:
            columns.check_feature(str(name), numbers)
        values[name] = numbers
    return pd.DataFrame(values, index=frame.index), is_text


def _division(text: pd.Series, groups: np.ndarray | None) -> np.ndarray:
    sides = text.astype(object).map({name: side_named(name) for name in text.unique()})
    if sides.isna().any():
        line = sides.isna().idxmax()
        raise InputError(
            f"the `split` column has {text[line]!r} in line {line}, not train or test."
        )
    division = sides.to_numpy(np.int8)
    if groups is not None:
        both = np.intersect1d(groups[division == TRAIN], groups[division == TEST])
        if len(both):
            raise InputError(
                f"the group {str(both[0])!r} is on both sides of `split`. Mend that, or remove "
                "`group` or `split`."
            )
    return division
