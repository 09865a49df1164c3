"""The choices that a compile takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, get_args

from nandnet.ir.network import Layout
from nandnet.ir.number_types import NUMBER_TYPES, Precision
from nandnet.support.errors import NandnetError

NeuronKind = Literal["nand", "threshold", "relu"]
Goal = Literal["size", "depth", "flat"]

_NUMBERS = {"max_fan_in": Integral, "max_weight": Integral, "gain": Real, "tolerance": Real}


@dataclass(frozen=True, kw_only=True)
class Options:
    opt: int = 2
    layout: Layout = "layered"
    neurons: NeuronKind = "nand"
    goal: Goal = "size"
    keep: Sequence[str] = ()
    """Wires and buses that get neurons of their own, which can be forced."""
    max_fan_in: int | None = None
    max_weight: int | None = None
    precision: Precision | None = None
    """The type that every weight and partial sum must be exact in."""
    sanitize: bool = False
    sigmoid: bool = False
    gain: float | None = None
    tolerance: float | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep", (self.keep,) if isinstance(self.keep, str) else self.keep)
        for name, allowed in {
            "opt": (0, 1, 2, 3),
            "layout": get_args(Layout),
            "neurons": get_args(NeuronKind),
            "goal": get_args(Goal),
            "precision": (*get_args(Precision), None),
            "sanitize": (False, True),
            "sigmoid": (False, True),
        }.items():
            if (value := getattr(self, name)) not in allowed:
                choices = ", ".join(map(repr, allowed))
                raise NandnetError(f"{name} cannot be {value!r}", hint=f"choose from {choices}")
        for name, kind in _NUMBERS.items():
            if not isinstance(value := getattr(self, name), kind | None):
                wanted = "a whole number" if kind is Integral else "a number"
                raise NandnetError(f"{name} cannot be {value!r}", hint=f"give {wanted}")
        if not self.threshold and (self.max_fan_in, self.max_weight) != (None, None):
            raise NandnetError("--max-fan-in and --max-weight need --neurons threshold")
        if self.sanitize and self.neurons != "relu":
            raise NandnetError(
                "--sanitize needs --neurons relu",
                hint="add that option, or round a step network's inputs before it sees them",
            )
        if self.sanitize and self.goal == "flat":
            raise NandnetError(
                "--sanitize adds four layers, so it cannot go with --goal flat",
                hint="use --goal depth",
            )
        if self.sigmoid and self.neurons == "relu":
            raise NandnetError(
                "--sigmoid softens steps, and a ReLU network has none",
                hint="leave --sigmoid out, or use --neurons threshold",
            )
        if self.sigmoid and self.precision:
            raise NandnetError(
                "a sigmoid's values are exact in no type, so --sigmoid cannot go with --precision",
                hint="leave one of them out",
            )
        if not self.sigmoid and (self.gain, self.tolerance) != (None, None):
            raise NandnetError("--gain and --tolerance need --sigmoid")

    @property
    def largest_sum(self) -> int:
        """No partial sum of a neuron may go beyond this, either way."""
        return NUMBER_TYPES[self.precision or "float32"].whole

    @property
    def threshold(self) -> bool:
        return self.neurons == "threshold" or (self.neurons, self.goal) == ("nand", "flat")
