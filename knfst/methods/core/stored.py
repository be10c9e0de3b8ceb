"""Fitted models and calibrations as a JSON description and named arrays, with no pickle.

A description is a list of records. Each is a plain value, or refers to earlier records by their
positions, and the last is the whole. So what several parts share is stored once.
"""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from hashlib import sha256
from importlib import import_module
from operator import methodcaller
from typing import Any

import numpy as np
from scipy.sparse import csr_array

Description = list[Any]
_OUR_CLASS = re.compile(r"(knfst\.methods(?!\.estimators)(?:\.[a-z][a-z_]*)+):(\w+)")
_NUMERIC = "biuf"


class NotStorable(TypeError):
    """The value holds an object of another library or of the user's, so it must be refitted."""


class NotLoadable(ValueError):
    """The description is damaged, or names something that this release does not have."""


def pack(value: Any) -> tuple[Description, dict[str, np.ndarray]]:
    """The arrays are named by their content, and are not copied."""
    records: Description = []
    arrays: dict[str, np.ndarray] = {}
    seen: dict[int, tuple[int, Any]] = {}  # holding each part keeps its id from being used again

    def position(part: Any) -> int:
        if id(part) not in seen:
            records.append(record(part))
            seen[id(part)] = len(records) - 1, part
        return seen[id(part)][0]

    def record(part: Any) -> Any:
        part = part.item() if isinstance(part, np.generic) else part
        if isinstance(part, float) and not np.isfinite(part):
            return {"float": str(part)}
        if part is None or isinstance(part, int | float | str):
            return part
        if isinstance(part, tuple):
            return [*map(position, part)]
        if isinstance(part, np.ndarray) and part.dtype.kind in _NUMERIC:
            digest = sha256(f"{part.dtype}{part.shape}{part.strides}".encode())
            digest.update(part.ravel("K").data)
            arrays[name := f"fitted_{digest.hexdigest()[:24]}"] = part
            return {"array": name}
        if isinstance(part, csr_array):
            return {"sparse": position((part.data, part.indices, part.indptr)), "shape": part.shape}
        name = f"{type(part).__module__}:{type(part).__name__}"
        if not (is_dataclass(part) and _OUR_CLASS.fullmatch(name)):
            raise NotStorable(f"A {type(part).__name__} cannot be stored as arrays.")
        state = methodcaller("__getstate__")(part)  # without what a pickle would leave out
        kept = [field.name for field in fields(part) if field.name in state]
        return {"class": name, "fields": {key: position(state[key]) for key in kept}}

    position(value)
    return records, arrays


def unpack(description: Description, arrays: Mapping[str, np.ndarray]) -> Any:
    """The value again. A stranger's description can only build this package's dataclasses.

    Whether their fields fit together is not checked, so try the model on rows of known scores.
    """
    built: list[Any] = []
    try:
        for record in description:
            built.append(_built(record, built, arrays))
        return built[-1]
    except (AttributeError, ImportError, LookupError, TypeError, ValueError) as error:
        raise NotLoadable(f"The stored fit cannot be read: {error!r}") from error


def _built(record: Any, earlier: list[Any], arrays: Mapping[str, np.ndarray]) -> Any:
    match record:
        case None | int() | float() | str():
            return record
        case [*parts]:
            return tuple(earlier[at] for at in parts)
        case {"float": text}:
            return float(text)
        case {"array": name} if arrays[name].dtype.kind in _NUMERIC:
            return arrays[name]
        case {"sparse": at, "shape": shape}:
            matrix = csr_array(earlier[at], shape=tuple(shape))
            matrix.check_format()  # compiled code would follow a wrong index
            return matrix
        case {"class": name, "fields": given} if ours := _OUR_CLASS.fullmatch(name):
            kind = vars(import_module(ours[1]))[ours[2]]
            if isinstance(kind, type) and is_dataclass(kind) and kind.__module__ == ours[1]:
                return kind(**{key: earlier[at] for key, at in given.items()})
    raise ValueError(record)
