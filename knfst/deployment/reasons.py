"""How a flagged row differs from its nearest training rows, in words."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.payloads import Table, Texts
from knfst.features.encoding import Numbers
from knfst.protocols.splits import Rows

NEIGHBOURS = 5
_MOST_COLUMNS, _MOST_WORDS = 3, 5
# A column is named only if it differs by this share of what the first one does.
_WORTH_NAMING = 0.25
# In standard deviations, what another category counts as, and what one that training lacks does.
_OTHER_CATEGORY, _NEW_CATEGORY = 2**0.5, 3.0
_TIE_BREAK = 1e-3

# explain(block, some of its rows, the nearest training rows of each) gives a reason for each.
Explainer = Callable[[Dataset, Rows, Rows], list[str]]


def explainer(known: Dataset) -> Explainer:
    if isinstance(known.payload, Table):
        return ByColumns(known.payload)
    return ByWords(known.values) if isinstance(known.payload, Texts) else partial(_by_images, known)


def _by_images(known: Dataset, block: Dataset, rows: Rows, nearest: Rows) -> list[str]:
    return [f"unlike the nearest images: {', '.join(known.ids[each[:3]])}" for each in nearest]


class ByWords:
    """Names a text's rarest words among those that the nearest texts lack."""

    def __init__(self, texts: np.ndarray) -> None:
        self.texts = texts

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(word for text in self.texts for word in _words(text))

    def __call__(self, block: Dataset, rows: Rows, nearest: Rows) -> list[str]:
        return list(map(self._reason, block.values[rows], self.texts[nearest]))

    def _reason(self, text: str, neighbours: np.ndarray) -> str:
        theirs = set(_words(" ".join(neighbours)))
        own = sorted((w for w in _words(text) if w not in theirs), key=self.counts.__getitem__)
        if not own:
            return "it has no word that the nearest texts lack"
        return f"words that the nearest texts lack: {', '.join(own[:_MOST_WORDS])}"


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\w+", text.casefold())))


class ByColumns:
    """Names the columns in which a row lies farthest outside its neighbours' values."""

    def __init__(self, known: Table) -> None:
        self.values, self.names = known.values, known.columns
        self.coded = np.flatnonzero(known.categorical)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.values, scale=True)

    @cached_property
    def seen(self) -> dict[int, np.ndarray]:
        return {int(column): np.unique(self.values[:, column]) for column in self.coded}

    def __call__(self, block: Dataset, rows: Rows, nearest: Rows) -> list[str]:
        if not len(rows):
            return []
        own, theirs = block.values[rows].astype(float), self.values[nearest].astype(float)
        low, high = np.fmin.reduce(theirs, axis=1), np.fmax.reduce(theirs, axis=1)
        differences = self._differences(own, theirs, low, high)
        order = np.argsort(-differences, axis=1, kind="stable")[:, :_MOST_COLUMNS]
        reasons = []
        for at, columns in enumerate(order.tolist()):
            least = _WORTH_NAMING * differences[at, columns[0]]
            parts = [
                self._category(block, column, own[at, column], theirs[at, :, column])
                if column in self.seen
                else _number(self.names[column], own[at, column], low[at, column], high[at, column])
                for column in columns
                if differences[at, column] > least
            ]
            reasons.append("; ".join(parts) or "no column differs from the nearest rows")
        return reasons

    def _differences(
        self, own: np.ndarray, theirs: np.ndarray, low: np.ndarray, high: np.ndarray
    ) -> np.ndarray:
        """In standard deviations. A gap counts as the value that the features fill it with."""
        value, low, high = map(self.numbers.transform, (own, low, high))
        outside = np.maximum(0, np.maximum(low - value, value - high))
        differences: np.ndarray = outside + _TIE_BREAK * np.abs(value - (low + high) / 2)
        for column, seen in self.seen.items():
            codes = own[:, column]
            shared = (theirs[:, :, column] == codes[:, None]).mean(axis=1)
            other = np.where(shared > 0, _TIE_BREAK * (1 - shared), _OTHER_CATEGORY)
            is_new = ~np.isin(codes, seen)
            differences[:, column] = np.select(
                [np.isnan(codes), is_new], [_TIE_BREAK, _NEW_CATEGORY], other
            )
        return differences

    def _category(self, block: Dataset, column: int, code: float, theirs: np.ndarray) -> str:
        assert isinstance(block.payload, Table)
        categories = block.payload.categories[self.names[column]]
        shown = ["missing" if np.isnan(c) else repr(categories[int(c)]) for c in (code, *theirs)]
        new = "" if np.isnan(code) or code in self.seen[column] else ", which is new"
        others = ", ".join(dict.fromkeys(shown[1:]))
        return f"{self.names[column]} is {shown[0]}{new} (nearest rows: {others})"


def _number(name: str, value: float, low: float, high: float) -> str:
    """With as many digits as it takes to tell the values apart."""
    distinct = len({value, low, high})
    for digits in (6, 9, 17):
        shown = ["missing" if each != each else f"{each:.{digits}g}" for each in (value, low, high)]
        if len(set(shown)) == distinct:
            break
    theirs = " to ".join(dict.fromkeys(shown[1:]))
    name = f"column {name}" if name.isdecimal() else name
    return f"{name} is {shown[0]} (nearest rows: {theirs})"
