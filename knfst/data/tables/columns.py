"""Reading a column as numbers or categories. Doubt is an error."""

import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knfst.data.errors import ReadError
from knfst.data.tables.cells import Column

DASHES = ("-", "--", "–", "—")
MISSING = ("na", "n/a", "#n/a", "nan", "null", "?", *DASHES)
MAX_CATEGORIES = 1000
OTHER_MARK = {".": ",", ",": "."}
# A number with a unit, a currency, a percent sign or a bound.
_NUMBER_LIKE = r"(?i)[^\pL\d]{0,3}(?:(?:usd|eur|gbp|chf) ?)?-?\d[\d.,' ]*(?:e[-+]?\d+)?[^\d]{0,8}"
_WITH_UNIT = (
    r"^(?P<sign>[-+]?)(?P<before>(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY)?) ?"
    r"(?P<number>[-+]?[.,]?\d(?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d+)?)"
    r"(?P<after>(?: ?[\pL\p{Sc}%‰°][\pL/°²³.]*| [a-z/]+[23])?)$"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"(?i)(?:[a-z]{3,9},? )?(?:(?:19|20)\d\d[-/][01]\d|\d{4}[-/.]\d\d?[-/.]\d\d?"
    rf"|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}|\d\d?\.?[- ]{_MONTH}[- ,]+\d{{2,4}}"
    rf"|{_MONTH}[- ](?:\d\d?,? )?\d{{4}})(?:[T ,]+\d\d?:\d\d.*)?"
)


@dataclass(frozen=True)
class Missing:
    """The values that count as missing: words in any letter case, and numbers by their value."""

    given: Sequence[str | float] | None = None

    @cached_property
    def words(self) -> list[str]:
        return ["", *(MISSING if self.given is None else (str(w).lower() for w in self.given))]

    @cached_property
    def numbers(self) -> np.ndarray:
        numbers = pd.to_numeric(pd.Series(self.words), errors="coerce").dropna().to_numpy(float)
        with np.errstate(over="ignore"):  # a file may hold them in single precision
            return np.concatenate([numbers, numbers.astype(np.float32)])

    def has(self, text: str) -> bool:
        is_word = text.lower() in self.words
        return is_word or bool(self.given and self.removed(pd.Series([text])).empty)

    def removed(self, texts: pd.Series) -> pd.Series:
        is_missing = texts.str.lower().isin(self.words).to_numpy(bool)
        if len(self.numbers):
            values = pd.to_numeric(texts.astype(object), errors="coerce").to_numpy(float)
            is_missing = is_missing | np.isin(values, self.numbers)
        return texts[~is_missing]


def decimal_mark(columns: Sequence[Column], missing: Missing, separator: str | None) -> str:
    """The mark that the cells prove. 1,234 and 1.234 alone prove nothing."""
    doubts: dict[str, str] = {}

    def proofs(mark: str) -> Iterator[str]:
        for column in (each for each in columns if each.is_text and contains(each, mark)):
            texts, _ = without_unit(missing.removed(column.texts))
            fits, fits_other = (texts.str.fullmatch(pattern(m)) for m in (mark, OTHER_MARK[mark]))
            marked = texts.str.contains(mark, regex=False)
            if not (fits | fits_other).all():
                continue
            if len(either := texts[marked & fits & fits_other]):
                doubts.setdefault(mark, column.quote(either))
            if len(proof := texts[fits & ~fits_other]):
                yield column.quote(proof)
            if len(proof := texts[marked & ~fits]):  # as in 1,234,567
                doubts[f"not {mark}"] = column.quote(proof)

    comma = next(proofs(","), None)
    if not (comma or doubts or separator == ";"):
        return "."
    point = next(proofs("."), None) or doubts.get("not ,")
    comma = comma or doubts.get("not .")
    if comma and point:
        raise ReadError(
            f"it mixes decimal marks: {point}, and {comma}.",
            "Use one, or list a column of codes under `categorical`.",
        )
    if doubts and not (comma or point):
        doubt = next(iter(doubts.values()))
        raise ReadError(f"{doubt} can be a fraction or thousands.", "Set `decimal` to '.' or ','.")
    return "," if comma else "."


def as_numbers(column: Column, missing: Missing, decimal: str) -> tuple[np.ndarray, str] | None:
    """The cells as numbers, and their unit; None if they are plainly words."""
    values, unit = plain_numbers(column, missing, decimal), ""
    if values is None:
        written = missing.removed(column.texts)
        if len(written) and not written.str.contains(r"\d").any():
            return None
        texts, unit = without_unit(written)
        if (numbers := parsed(texts, decimal)).isna().any():
            _require_words(column, written, written[numbers.isna()], decimal)
            return None
        values = column.spread(numbers.reindex(column.texts.index))
    if len(missing.numbers):
        values = np.where(np.isin(values, missing.numbers), np.nan, values)
    if (infinite := np.isinf(values)).any():
        raise ReadError(
            f"column {column.name!r} is infinite in {column.place(int(infinite.argmax()))}.",
            "Mend it, or list 'inf' under `missing`.",
        )
    return values, unit


def parsed(texts: pd.Series, decimal: str) -> pd.Series:
    """NaN for a text that is no number."""
    fitting = texts[texts.str.fullmatch(pattern(decimal))]
    bare = fitting.str.replace(f"[{OTHER_MARK[decimal]} '’]", "", regex=True)
    return bare.str.replace(",", ".").astype(object).astype(float).reindex(texts.index)


def plain_numbers(column: Column, missing: Missing, decimal: str) -> np.ndarray | None:
    """The cells as Arrow reads them, if they are all plain numbers or missing."""
    cells = column.cells
    if column.is_text and decimal == ",":
        if contains(column, "."):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    with suppress(pa.ArrowInvalid):
        return np.asarray(cells.cast(pa.float64(), safe=False))
    cells = pc.ascii_trim_whitespace(cells)
    is_missing = pc.is_in(pc.ascii_lower(cells), pa.array(missing.words))
    with suppress(pa.ArrowInvalid):
        return np.asarray(pc.if_else(is_missing, None, cells).cast(pa.float64()))
    return None


def contains(column: Column, mark: str) -> bool:
    """The bytes are far quicker to search than the cells, but can include rows sliced away."""
    contents = (bytes(chunk.buffers()[-1] or b"") for chunk in column.cells.chunks)
    is_possible = any(mark.encode() in content for content in contents)
    return is_possible and bool(pc.any(pc.match_substring(column.cells, mark)).as_py())


def pattern(decimal: str) -> str:
    groups = rf"[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]} '’]\d{{3}})+"
    return rf"[-+]?(?:(?:\d+|{groups})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


def without_unit(texts: pd.Series, unit: str | None = None) -> tuple[pd.Series, str]:
    """The texts without the one unit that all of them have, or without the `unit` given."""
    if unit == "":
        return texts, unit
    parts = pc.extract_regex(pa.array(texts, pa.string()), _WITH_UNIT)
    sign, before, number, after = (
        pd.Series(part, texts.index, "string[pyarrow]").fillna("") for part in parts.flatten()
    )
    units = before + after.str.strip()
    if unit is None:
        unit = units.iloc[0] if units.nunique() == 1 else ""
    return (texts.mask(units == unit, sign + number) if unit else texts), unit


def _require_words(column: Column, texts: pd.Series, odd: pd.Series, decimal: str) -> None:
    if (is_date := texts.str.fullmatch(_DATE)).mean() >= 0.5:
        raise ReadError(
            f"{column.quote(texts[is_date])} is a date.",
            "Name the column as `time` or `group`, or list it under `drop`.",
        )
    if (texts.str.fullmatch(_NUMBER_LIKE) | ~texts.index.isin(odd.index)).mean() >= 0.5:
        units = odd.str.replace(r"[-+\d.,' ]", "", regex=True)
        if len(odd) == len(texts) and units.nunique() > 1:  # the first unit is not the fault
            odd = odd[units != units.mode()[0]]
        raise ReadError(
            f"{column.quote(odd)} is not a number with the decimal mark {decimal!r}, in a column "
            "that looks numeric.",
            "Give all its cells one unit or none, list the value under `missing`, or list the "
            "column under `categorical` or `drop`.",
        )


def spelling(text: str, keep_case: bool) -> str:
    return text if keep_case else unicodedata.normalize("NFKC", text).casefold()


def as_codes(
    column: Column, missing: Missing, keep_case: bool, declared: bool
) -> tuple[np.ndarray, list[str]]:
    """A code for each cell, and each code's name. A `declared` column may hold numbers."""
    cells = column.names if declared else column.texts
    texts, keys = missing.removed(cells), cells.map(lambda text: spelling(text, keep_case))
    # Beside a plus, or beside a single other value, a dash says something.
    is_sign = keys[texts.index].nunique() == 1 or texts.str.fullmatch(r"[-+/±]+").any()
    if is_sign and missing.given is None:
        texts = cells[cells.index.isin(texts.index) | cells.isin(DASHES)]
    _, first, codes = np.unique(keys[texts.index].to_numpy(object), True, True)
    by_cell = pd.Series(codes, texts.index, float).reindex(cells.index)
    return column.spread(by_cell), texts.iloc[first].tolist()
