"""Deciding whether a column of text holds numbers or categories. Doubt is an error."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from knfst.errors import InputError

MISSING = ("na", "n/a", "#n/a", "nan", "null", "?", "-", "--", "–", "—")
MAX_CATEGORIES = 1000
_OTHER_MARK = {".": ",", ",": "."}
# A number with a unit, a currency, a percent sign or a bound.
_NUMBER_LIKE = r"(?i)[^\pL\d]{0,3}(?:(?:usd|eur|gbp|chf) ?)?-?\d[\d.,' ]*(?:e[-+]?\d+)?[^\d]{0,8}"


def _pattern(decimal: str) -> str:
    groups = rf"[1-9]\d{{0,2}}(?:[{_OTHER_MARK[decimal]} '’]\d{{3}})+"
    return rf"[-+]?(?:(?:\d+|{groups})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


def as_text(column: pd.Series) -> pd.Series:
    """The cells as text with plain spaces and minus signs; an empty cell is ""."""
    text = column.astype(object).where(column.notna(), "").astype(str).astype("string[pyarrow]")
    text = text.str.replace("[\\s\u00a0\u2009\u202f]+", " ", regex=True).str.strip()
    return text.str.replace("\u2212", "-").str.normalize("NFC")


def without_missing(text: pd.Series, missing: Sequence[str]) -> pd.Series:
    return text[~text.str.lower().isin(["", *(str(word).lower() for word in missing)])]


def decimal_mark(columns: Sequence[pd.Series], separator: str | None) -> str:
    """The mark that the cells prove. 1,234 and 1.234 alone prove nothing."""
    proofs: dict[str, str] = {}
    doubts: dict[str, str] = {}
    for text in columns:
        fits = {mark: text.str.fullmatch(_pattern(mark)) for mark in _OTHER_MARK}
        if not (fits["."] | fits[","]).all():
            continue
        for mark, other in _OTHER_MARK.items():
            either = fits[mark] & fits[other] & text.str.contains(mark, regex=False)
            for found, cells in ((proofs, text[fits[mark] & ~fits[other]]), (doubts, text[either])):
                if len(cells):
                    found.setdefault(mark, _quoted(cells))
    if len(proofs) > 1:
        raise InputError(
            f"it mixes decimal marks: {proofs['.']}, and {proofs[',']}. Use one, or list a column "
            "of codes under `categorical`."
        )
    doubt = doubts.get(",") or (separator == ";" and doubts.get("."))
    if doubt and not proofs:
        raise InputError(f"{doubt} can be a fraction or thousands. Set `decimal` to '.' or ','.")
    return next(iter(proofs), ".")


def as_numbers(text: pd.Series, decimal: str) -> pd.Series | None:
    """The cells as numbers, or None if they are plainly words."""
    fits = text.str.fullmatch(_pattern(decimal))
    if fits.all():
        bare = text.str.replace(f"[{_OTHER_MARK[decimal]} '’]", "", regex=True)
        return bare.str.replace(",", ".").astype(object).astype(float)
    distinct = text.drop_duplicates()
    alike = distinct.str.fullmatch(_NUMBER_LIKE) | fits[distinct.index]
    if alike.mean() < 0.5:
        return None
    raise InputError(
        f"{_quoted(text[~fits])} is not a plain number with the `decimal` mark {decimal!r}, in a "
        "column that looks numeric. Mend it, list the value under `missing`, or list the column "
        "under `categorical` or `drop`."
    )


def as_codes(text: pd.Series, keep_case: bool, declared: bool) -> pd.Series:
    """A number for each category, which the features turn into one-hot columns."""
    codes, names = pd.factorize(
        text if keep_case else text.str.normalize("NFKC").str.casefold(), sort=True
    )
    if len(names) > MAX_CATEGORIES or (not declared and len(names) > max(20, len(text) / 2)):
        raise InputError(
            f"column {text.name!r} holds {len(names)} different texts, such as {names[0][:40]!r}. "
            "Name it as `id` or `group`, or list it under `drop`; with at most "
            f"{MAX_CATEGORIES} values it can be listed under `categorical`."
        )
    return pd.Series(codes.astype(float), index=text.index)


def check_feature(name: str, values: pd.Series) -> None:
    if np.isinf(values).any():
        raise InputError(f"column {name!r} is infinite in line {np.isinf(values).idxmax()}.")
    is_counter = len(values) > 20 and (values.diff()[1:] == 1).all()
    if is_counter or re.fullmatch(r"(?i)id|unnamed: \d+", name):
        raise InputError(
            f"column {name!r} identifies the rows, and would leak their order into the features. "
            "Name it as `id`, or list it under `drop`."
        )


def _quoted(cells: pd.Series) -> str:
    return f"{cells.iloc[0][:40]!r} (column {cells.name!r}, line {cells.index[0]})"
