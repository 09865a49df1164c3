"""A time at which all work stops, even work that takes no budget, such as building gates."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_deadline = ContextVar("deadline", default=math.inf)


class OutOfTime(Exception):
    """Only whoever set the deadline catches this."""


@contextmanager
def ending_at(deadline: float) -> Iterator[None]:
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_deadline() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime
