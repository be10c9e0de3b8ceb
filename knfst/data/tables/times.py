"""Reading columns as times: numbers as they are, and dates as seconds since 1970."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from knfst.data.tables.cells import Column
from knfst.data.tables.columns import Missing, plain_numbers
from knfst.errors import InputError

ISO = "ISO8601"


def joined(parts: Sequence[Column]) -> Column:
    """Such as a day and a clock time. Spreadsheets give a day the time of midnight."""
    if len(parts) == 1:
        return parts[0]
    rows = zip(*(part.row_texts() for part in parts), strict=True)
    texts = [" ".join(row).replace(" 00:00:00 ", " ") if all(row) else "" for row in rows]
    return Column(parts[0].name, pa.chunked_array([texts], pa.string()), parts[0].place)


def as_times(
    column: Column, missing: Missing, decimal: str, format: str | None
) -> tuple[np.ndarray, str | None]:
    """The times, and the format of their dates."""
    if format or (times := plain_numbers(column, missing, decimal)) is None:
        if len(texts := missing.removed(column.texts)):
            format = _only_format(column, texts, [format] if format else _guesses(texts.iloc[0]))
        times = column.spread(seconds(texts, format or ISO).reindex(column.texts.index))
    if (is_empty := ~np.isfinite(times) | np.isin(times, missing.numbers)).any():
        raise InputError(f"the `time` column is empty in {column.place(int(is_empty.argmax()))}.")
    return times, format


def seconds(texts: pd.Series, format: str) -> pd.Series:
    """NaN for a text in another format."""
    try:
        dates = pd.to_datetime(texts, format=format, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"`time_format` is no strptime pattern: {error}.") from None
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()


def has_zone(column: Column) -> bool:
    return bool(column.texts.str.contains(r":\d\d(?:\.\d+)? ?(?:Z|UTC|[+-]\d\d:?\d*)$").any())


def _guesses(first: str) -> list[str]:
    """pandas guesses only from a year of four digits, and from an hour before noon."""
    plain = re.sub(r"(?i)(?<=[\d ])[ap]m\b", "AM", re.sub(r"\d\d?:\d\d", "11:22", first, count=1))
    plain, is_short = re.subn(r"^(\d\d?([/.])\d\d?\2)\d\d\b", r"\g<1>2000", plain)
    is_iso = bool(re.match(r"\d{4}", first))
    orders = [False] if is_iso else [True] if "." in first[:3] else [False, True]
    with warnings.catch_warnings(action="ignore"):  # of the order that it had to take
        guesses = filter(None, [guess_datetime_format(plain, dayfirst=flag) for flag in orders])
    return [ISO] * is_iso + [each.replace("%Y", "%y") if is_short else each for each in guesses]


def _only_format(column: Column, texts: pd.Series, formats: list[str]) -> str:
    readings = {format: seconds(texts, format) for format in formats}
    if not (whole := [format for format in readings if readings[format].notna().all()]):
        odd = texts[min((r.isna() for r in readings.values()), key=sum)] if readings else texts
        raise InputError(
            f"{column.quote(odd)} is no number or date that `time` can read. Give its pattern as "
            "`time_format`, such as '%d/%m/%Y %H:%M'."
        )
    if (differ := readings[whole[0]] != readings[whole[-1]]).any():
        raise InputError(
            f"{column.quote(texts[differ])} can have the day or the month first. Set "
            f"`time_format` to {whole[-1]!r} or {whole[0]!r}."
        )
    return whole[0]
