"""What every mapper does: it takes one form of a circuit, and gives neurons."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from nandnet.ir import Neurons, Options, Unfolded
from nandnet.logic.cells.counting import Counting
from nandnet.logic.forms import Form, WholeCells
from nandnet.support.errors import NandnetError


class OverLimit(NandnetError):
    """This form cannot be mapped within the limits that were asked for. Another may be."""


@dataclass(frozen=True, eq=False)
class Mapped:
    """Neurons, and the witnesses that make their proof easy. The proof trusts none of those."""

    neurons: Neurons
    counting: Counting | None = None
    """How the design's sums were taken whole, if they were."""
    unfolded: Unfolded | None = None


class Mapper(ABC):
    whole_cells: WholeCells | None = None
    """The cells that it can take whole. None if a neuron is always one gate."""

    def __init__(self, options: Options) -> None:
        self.options = options

    @abstractmethod
    def map(self, form: Form) -> Mapped: ...
