"""A form is one way to write a circuit, as the optimiser hands it to a mapper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from nandnet.ir import Netlist
from nandnet.logic.cells.counting import Counting
from nandnet.logic.cells.cut_points import CutCell

if TYPE_CHECKING:
    from nandnet.logic.sat.choices import ChoiceGraph


@dataclass(frozen=True, eq=False)
class Form:
    gates: Netlist
    choices: "ChoiceGraph | None" = None
    """The same logic with a choice of structures, for a mapper that can choose."""
    cells: Sequence[CutCell] = ()
    """Cells that were left whole. They meet the gates at the gates' last cut points."""
    steps: Sequence[Netlist] = ()
    """For the proof, netlists that lead from the source to what is mapped."""


@dataclass(frozen=True)
class WholeCells:
    """What a mapper can take whole: comparisons, into which sums are counted, and maybe tables."""

    counting: Counting
    table_inputs: range = range(0)
