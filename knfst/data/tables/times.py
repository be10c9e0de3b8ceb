"""Reading a column of dates or numbers as times."""

import re
import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from knfst.data.tables.cells import Column
from knfst.data.tables.columns import Missing, plain_numbers
from knfst.errors import InputError


def as_times(column: Column, missing: Missing, decimal: str) -> np.ndarray:
    """Numbers as they are, and dates as seconds since 1970."""
    times = plain_numbers(column, missing, decimal)
    if times is None:
        texts = missing.removed(column.texts)
        times = column.spread(_seconds(column, texts).reindex(column.texts.index))
    if (gap := ~np.isfinite(times) | np.isin(times, missing.numbers)).any():
        raise InputError(f"the `time` column is empty in {column.place(int(gap.argmax()))}.")
    return times


def _seconds(column: Column, texts: pd.Series) -> pd.Series:
    first = texts.iloc[0]
    with warnings.catch_warnings(action="ignore"):  # of the order that it had to take
        guesses = [guess_datetime_format(first, dayfirst=flag) for flag in (False, True)]
    if short := re.fullmatch(r"\d\d?([/.])\d\d?\1\d\d", first):
        guesses = [short[1].join(order) for order in (("%m", "%d", "%y"), ("%d", "%m", "%y"))]
    formats = ["ISO8601"] if re.match(r"\d{4}", first) else list(filter(None, guesses))
    if "." in first[:3]:  # dates with points put the day first
        formats = formats[-1:]
    readings = [pd.to_datetime(texts, format=f, utc=True, errors="coerce") for f in formats]
    whole = [dates for dates in readings if dates.notna().all()]
    if not whole:
        odd = texts[min((d.isna() for d in readings), key=sum)] if readings else texts
        raise InputError(
            f"{column.quote(odd)} is no number or date that `time` can read. Write dates as "
            "2024-03-31 or 2024-03-31 14:05."
        )
    if (differ := whole[0] != whole[-1]).any():
        raise InputError(
            f"{column.quote(texts[differ])} can have the day or the month first. Write the `time` "
            "column's dates as 2024-03-31."
        )
    return (whole[0] - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
