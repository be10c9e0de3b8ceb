"""Work that several fits on the same rows have in common, such as distances."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, TypeVar

Point = dict[str, Any]  # a value for each of some parameters
T = TypeVar("T")


class Work:
    """Keeps nothing, so that a lone fit holds no more matrices than it needs itself."""

    grid: Sequence[Point] = ()
    keeps_distances = False

    def shared(self, key: Hashable, compute: Callable[[], T], version: Hashable = None) -> T:
        """The result of `compute`, which callers must not change."""
        return compute()

    def planned(self, name: str, value: Any) -> list[Any]:
        """`value` and the parameter's other values in the grid, in ascending order."""
        return sorted({value, *(point[name] for point in self.grid if name in point)})


@dataclass
class Cost:
    """The seconds that some code took itself, and those of each shared result that it used."""

    own: float = 0.0
    shared: dict[object, float] = field(default_factory=dict)

    def seconds(self, after: "Cost | None" = None) -> float:
        """What it would have cost alone, or alone after another step of the same grid point."""
        paid = after.shared if after else {}
        return self.own + sum(seconds for item, seconds in self.shared.items() if item not in paid)


class SharedWork(Work):
    """Keeps each result until its key is asked for in another version, and times it."""

    def __init__(self, grid: Sequence[Point], keeps_distances: bool = True) -> None:
        self.grid, self.keeps_distances = grid, keeps_distances
        self._kept: dict[Hashable, tuple[Hashable, Any, dict[object, float]]] = {}
        self._running = Cost()

    def shared(self, key: Hashable, compute: Callable[[], T], version: Hashable = None) -> T:
        if key not in self._kept or self._kept[key][0] != version:
            self._kept.pop(key, None)  # its memory may be needed for the next
            with self.timed() as cost:
                value = compute()
            self._kept[key] = version, value, cost.shared | {object(): cost.own}
        _, value, seconds = self._kept[key]
        self._running.shared |= seconds
        return value

    @contextmanager
    def timed(self) -> Iterator[Cost]:
        outer, cost, start = self._running, Cost(), perf_counter()
        self._running = cost
        try:
            yield cost
        finally:
            elapsed = perf_counter() - start
            cost.own += elapsed
            outer.own -= elapsed
            self._running = outer

    def release(self) -> None:
        """Free the results now: they refer to this object, so collection would be late."""
        self._kept.clear()
