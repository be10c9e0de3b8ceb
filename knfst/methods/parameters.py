"""The values that each parameter may take, in an estimator and in a config's grid alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import isfinite
from numbers import Integral, Real
from typing import Any


@dataclass(frozen=True)
class Rule:
    """`wanted` completes the sentence "... must be". Numbers are spelled as `number` gives them."""

    wanted: str
    accepts: Callable[[Any], bool]
    number: type = float

    def check(self, name: str, value: Any) -> None:
        if not self.accepts(value):
            raise ValueError(f"{name} must be {self.wanted}, not {value!r}.")

    def also(self, *others: str | None) -> "Rule":
        def accepts(value: Any) -> bool:
            return value in others if isinstance(value, str | None) else self.accepts(value)

        return Rule(", or ".join([self.wanted, *map(repr, others)]), accepts, self.number)


def _number(bounds: str, within: Callable[[Any], bool]) -> Rule:
    def accepts(value: Any) -> bool:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        return is_number and isfinite(value) and within(value)

    return Rule(f"a finite number {bounds}", accepts)


def _count(minimum: int) -> Rule:
    def accepts(value: Any) -> bool:
        return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= minimum

    return Rule(f"an integer of at least {minimum}", accepts, int)


def _is_kernel(value: Any) -> bool:
    """Names are checked where they are looked up."""
    return isinstance(value, str) or callable(value)


def _are_kernels(value: Any) -> bool:
    if isinstance(value, Mapping):
        return bool(value) and all(map(_POSITIVE.accepts, value.values()))
    return value is None or _is_kernel(value)


_POSITIVE = _number("above 0", lambda x: x > 0)
_NOT_NEGATIVE = _number("of at least 0", lambda x: x >= 0)
_SHARE = _number("above 0 and at most 1", lambda x: 0 < x <= 1)
_PROPER_SHARE = _number("between 0 and 1", lambda x: 0 < x < 1)

RULES: dict[str, Rule] = {
    "kernel": Rule("the name of a kernel, or a function", _is_kernel),
    "kernels": Rule("a mapping from kernels' names to widths above 0, or one kernel", _are_kernels),
    "gamma": _POSITIVE.also("auto", None),
    "strategy": Rule("'origin' or 'mirror'", lambda value: value in ("origin", "mirror")),
    "per_class": Rule("true or false", lambda value: value in (True, False), bool),
    "nu": _PROPER_SHARE,
    "false_alarm_rate": _PROPER_SHARE.also(None),
    "contamination": _number("of at least 0 and below 0.5", lambda x: 0 <= x < 0.5),
    "max_restarts": _count(0),
    **dict.fromkeys(("width", "C", "tol", "smoothing"), _POSITIVE),
    **dict.fromkeys(("alpha", "coef0"), _NOT_NEGATIVE),
    **dict.fromkeys(("shrinkage", "variance"), _SHARE),
    **dict.fromkeys(("degree", "n_components", "n_neighbors", "n_estimators"), _count(1)),
    **dict.fromkeys(("max_samples", "max_iter", "max_held_out_classes"), _count(1)),
    "n_landmarks": _count(1).also(None),
}


def check_parameters(**values: Any) -> None:
    """Raise ValueError for the first value that its parameter cannot take."""
    for name, value in values.items():
        RULES[name].check(name, value)
