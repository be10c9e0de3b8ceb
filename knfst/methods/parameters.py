"""Checks of the estimators' numeric arguments."""

from math import isfinite
from numbers import Integral, Real
from typing import Any


def check_number(name: str, value: Any, *, allow_zero: bool = False) -> None:
    """Raise ValueError unless `value` is a finite number above zero (or zero, if allowed)."""
    is_number = isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
    if not is_number or value < 0 or (value == 0 and not allow_zero):
        bound = "of at least 0" if allow_zero else "above 0"
        raise ValueError(f"{name} must be a finite number {bound}, not {value!r}.")


def check_count(name: str, value: Any, minimum: int = 1) -> None:
    """Raise ValueError unless `value` is an integer of at least `minimum`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}.")
