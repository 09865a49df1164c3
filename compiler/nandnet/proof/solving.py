"""Inputs that give wanted outputs, or a proof that there are none."""

from dataclasses import dataclass, replace

from nandnet.ir import FALSE, TRUE, Bus, Design, Port, bit_ranges
from nandnet.proof.questions import QuestionBuilder, may_be_open, run_trace
from nandnet.proof.satisfy import Impossible
from nandnet.proof.search import SearchLimits, Trace, search
from nandnet.proof.verdicts import Unknown, Values
from nandnet.runtime import IntRows


@dataclass(frozen=True)
class Solution:
    """Inputs on which the circuit was run, and gave the wanted outputs."""

    trace: tuple[Values, ...]
    """The inputs of each cycle from the initial state. Without registers there is one cycle."""
    notes: tuple[str, ...] = ()
    """What was assumed in reading the circuit, such as that a step form stands for sigmoids."""

    @property
    def inputs(self) -> Values:
        """Those of the last cycle, in which the outputs are as wanted."""
        return self.trace[-1]


def solve(
    design: Design, fixed: Values, wanted: Values, limits: SearchLimits
) -> Solution | Impossible | Unknown:
    """The `fixed` inputs keep their values in every cycle."""
    question = _question(design, fixed, wanted)
    found = search(question, "solution", limits)
    if isinstance(found, Trace):
        assert run_trace(question, found.inputs)[-1].all(), "a solution did not replay"
        rows = ({**IntRows(question.inputs).values(row), **fixed} for row in found.inputs)
        trace = tuple({x.name: each[x.name] for x in design.inputs} for each in rows)
        return Solution(trace, found.notes)
    if isinstance(found, Impossible):
        return replace(found, only_where_specified=may_be_open(design))
    return found


def _question(design: Design, fixed: Values, wanted: Values) -> Design:
    builder = QuestionBuilder(design.name)
    buses = [
        _constant(x, fixed[x.name]) if x.name in fixed else builder.input(x) for x in design.inputs
    ]
    outputs, matters = builder.add(design, [wire for bus in buses for wire in bus], "a")
    conditions, places = [], bit_ranges(design.outputs)
    for port in (port for port in design.outputs if port.name in wanted):
        for bit, value in zip(places[port.name], _constant(port, wanted[port.name]), strict=True):
            conditions += [matters[bit], outputs[bit] if value else builder.not_(outputs[bit])]
    return builder.asking([builder.all(conditions)])


def _constant(port: Port, value: int) -> Bus:
    return tuple(TRUE if value >> bit & 1 else FALSE for bit in range(port.width))
