"""When to give up: at a time for `verify`, and after counted steps where results must repeat."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from nandnet.support.deadline import check_deadline

_Item = TypeVar("_Item")


class Exhausted(Exception):
    """The budget is used up."""


@dataclass
class Budget:
    deadline: float = math.inf
    steps: float = math.inf
    """A step is about a microsecond of work."""

    @classmethod
    def lasting(cls, seconds: float) -> "Budget":
        return cls(deadline=time.monotonic() + seconds)

    def share(self, fraction: float) -> "Budget":
        """A part of the time and of the steps that are left."""
        return self.lasting(fraction * (self.deadline - time.monotonic())).at_most(
            fraction * self.steps
        )

    def at_most(self, steps: float) -> "Budget":
        """So many steps of its own, before the same deadline."""
        return Budget(self.deadline, steps)

    def spend(self, steps: int) -> None:
        """Every loop that may be long calls this, which is what makes the limit hold."""
        self.steps -= steps
        if self.steps < 0 or time.monotonic() > self.deadline:
            raise Exhausted
        check_deadline()

    def each(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """The items, for a step each."""
        rest = iter(items)
        while batch := list(islice(rest, 4096)):
            self.spend(len(batch))
            yield from batch


UNLIMITED = Budget()
