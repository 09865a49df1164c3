"""The three answers to "are these two circuits equal?". Only `Proved` is true."""

from collections.abc import Mapping
from dataclasses import dataclass

Values = Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class Proved:
    """The circuits give the same outputs on every input and in every cycle."""

    method: str
    only_where_specified: bool = False
    """If so, they agree where both are specified, and may differ where either has a don't-care."""
    in_exact_arithmetic: bool = False
    """If so, this is about a model's weights, and the model's own rounding may differ."""
    assertions: tuple[str, ...] = ()
    """Those that were proved, if the question was about one design's."""
    notes: tuple[str, ...] = ()
    """What was assumed, such as ports that were paired under different names."""


@dataclass(frozen=True)
class Behaviour:
    """What one circuit does in a counterexample, under its own port names."""

    trace: tuple[Values, ...]
    """The inputs of each cycle from the initial state. Without registers there is one cycle."""
    outputs: Values
    """The outputs that differ from the other circuit's in the last cycle."""


@dataclass(frozen=True, kw_only=True)
class Counterexample:
    """Inputs on which the circuits were run, and disagreed."""

    a: Behaviour
    b: Behaviour
    reason: str | None = None
    """Why they differ, if no inputs can show it. Then the traces are one cycle of zeros."""
    assertions: tuple[str, ...] = ()
    """Those that fail, if the question was about one design's. Then `a` and `b` are its run."""
    notes: tuple[str, ...] = ()

    @property
    def inputs(self) -> Values:
        """The first circuit's inputs when the outputs differ, ready for `a(inputs)`."""
        return self.a.trace[-1]

    @property
    def cycle(self) -> int:
        """When the outputs differ, counting from 0."""
        return len(self.a.trace) - 1

    def __bool__(self) -> bool:
        return False


@dataclass(frozen=True, kw_only=True)
class Unknown:
    """The search ended with neither a proof nor a difference."""

    reason: str
    cycles: int = 0
    """How far from the initial state a clocked circuit was searched."""
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return False


Verdict = Proved | Counterexample | Unknown
