"""Turning chains into trees, for fewer layers: ripple carries, comparators, long XORs.

Follow each gate back through its later operand. Along that chain, every step is `u & s`, `u | s`
or `u ^ s` for a side input s, and any run of the first two kinds is one `g | p & u`. Such
segments compose without waiting for u, as in a prefix adder. Each gate keeps a stack of the
segments that lead to it, merged like the digits of a binary counter, and jumps over as many as
make it usefully earlier. Times are in layers.
"""

from dataclasses import dataclass, replace
from functools import partial, reduce

from nandnet.ir import FALSE, TRUE, Builder, Matches, Netlist, Wire
from nandnet.logic.graphs.xag import XOR, to_xag

_LONGEST_STACK = 12
_LONGEST_FORK = 5
"""Steps for which a chain may run in two branches."""


@dataclass(frozen=True, slots=True)
class _Segment:
    """`generate | propagate & start`, or `generate ^ start` if `propagate` is None."""

    generate: Wire
    propagate: Wire | None
    start: "_Link"


@dataclass(frozen=True, slots=True)
class _Link:
    """A wire of the new netlist, with its place in a chain."""

    wire: Wire
    segment: _Segment | None = None
    """How to get the wire, or its NOT if `inverted`, from earlier in its chain."""
    inverted: bool = False
    step: _Segment | None = None
    """The shortest such segment."""


class _TimedBuilder(Builder):
    """A builder that knows when each wire is ready."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._times: dict[Wire, int] = {}

    def time(self, wire: Wire | None) -> int:
        return self._times.get(wire or FALSE, 0)

    def nand(self, a: Wire, b: Wire) -> Wire:
        wire = super().nand(a, b)
        if wire > max(a, b):
            self._times.setdefault(wire, max(self.time(a), self.time(b)) + 1)
        return wire


def rebalance(netlist: Netlist, margin: int) -> Netlist:
    """A gate jumps ahead if that gains `margin` layers: the fewer, the shallower and larger."""
    builder = _TimedBuilder(netlist.name)
    links = [_Link(wire) for wire in (FALSE, TRUE, *builder.sources_like(netlist))]
    xors = _xors(netlist)
    for gate, (a, b) in enumerate(netlist.operands.tolist(), netlist.first_gate):
        if a == b:
            links.append(_negated(builder, links[a]))
            continue
        plain = builder.nand(links[a].wire, links[b].wire)
        xor = xors.get(gate)
        side, chain = sorted(
            (links[w] for w in (xor or (a, b))[:2]), key=lambda s: builder.time(s.wire)
        )
        start = _negated(builder, chain) if chain.inverted else chain
        if xor:
            step, inverted = _Segment(side.wire, None, start), chain.inverted ^ xor[2]
        elif chain.inverted:  # nand(~u, s) = u | ~s
            step, inverted = _Segment(builder.not_(side.wire), TRUE, start), False
        else:
            step, inverted = _Segment(FALSE, side.wire, start), True
        if not xor and (joined := _joined(builder, chain, side)):
            step = joined
        segment = _merged(builder, step)
        wire = _earliest(builder, segment)
        if builder.time(wire) + margin > builder.time(plain):
            wire = plain
        elif inverted:
            wire = builder.not_(wire)
        links.append(_Link(wire, segment, inverted, step))
    builder.sinks_like(netlist, (links[wire].wire for wire in netlist.output_wires.tolist()))
    result, renumbered = builder.finish_with_wires()
    return replace(result, witness=Matches(renumbered[[link.wire for link in links]]))


def _negated(builder: Builder, link: _Link) -> _Link:
    return _Link(builder.not_(link.wire), link.segment, not link.inverted, link.step)


def _joined(builder: _TimedBuilder, chain: _Link, side: _Link) -> _Segment | None:
    """One step over two branches of a chain, as in `u & a | (u | a) & b`, from where they fork."""
    if chain.inverted != side.inverted:
        return None
    left, right = _steps_back(builder, chain), _steps_back(builder, side)
    if (fork := next((wire for wire in left if wire in right), None)) is None:
        return None
    a, b = (reduce(partial(_composed, builder), each[fork]) for each in (left, right))
    if chain.inverted:  # nand(~a, ~b) = a | b
        generate = builder.or_(a.generate, b.generate)
        propagate = builder.any(each.propagate or FALSE for each in (a, b))
    else:
        generate = builder.and_(a.generate, b.generate)
        propagate = builder.all(_applied(builder, each, TRUE) for each in (a, b))
    step = _Segment(generate, propagate, a.start)
    return step if _ready(builder, step) < builder.time(side.wire) else None


def _steps_back(builder: Builder, link: _Link) -> dict[Wire, list[_Segment]]:
    """For the last few wires of a chain of ANDs and ORs, the steps from there, the last first."""
    start = _negated(builder, link) if link.inverted else link
    steps = [_Segment(FALSE, TRUE, start)]
    found = {start.wire: steps}
    while (step := steps[-1].start.step) and step.propagate and len(steps) <= _LONGEST_FORK:
        steps = found[step.start.wire] = [*steps, step]
    return found


def _xors(netlist: Netlist) -> dict[Wire, tuple[Wire, Wire, bool]]:
    """For each wire that is an XOR of two earlier ones: those, and whether it is their XNOR."""
    xag, xors = to_xag(netlist), {}
    first_wire: dict[int, Wire] = {}
    for wire, literal in enumerate(xag.literals):
        first_wire.setdefault(literal >> 1, wire)
        table, *fanins = xag.operations[literal >> 1]
        if table == XOR:
            a, b = (first_wire[fanin] for fanin in fanins)
            xors[wire] = a, b, bool((literal ^ xag.literals[a] ^ xag.literals[b]) & 1)
    return xors


def _ready(builder: _TimedBuilder, segment: _Segment) -> int:
    return max(builder.time(segment.generate), builder.time(segment.propagate))


def _below(builder: _TimedBuilder, segment: _Segment) -> _Segment | None:
    """The segment before this one, if it is of the same kind and this one waits for it."""
    below = segment.start.segment
    if below is None or (below.propagate is None) != (segment.propagate is None):
        return None
    return below if builder.time(segment.start.wire) > _ready(builder, segment) else None


def _composed(builder: Builder, upper: _Segment, lower: _Segment) -> _Segment:
    propagate = (
        None if upper.propagate is None else builder.and_(upper.propagate, lower.propagate or FALSE)
    )
    return _Segment(_applied(builder, upper, lower.generate), propagate, lower.start)


def _applied(builder: Builder, segment: _Segment, wire: Wire) -> Wire:
    if segment.propagate is None:
        return builder.xor(segment.generate, wire)
    return builder.or_(segment.generate, builder.and_(segment.propagate, wire))


def _merged(builder: _TimedBuilder, segment: _Segment) -> _Segment:
    while below := _below(builder, segment):
        if _ready(builder, below) > _ready(builder, segment):
            break
        segment = _composed(builder, segment, below)
    return segment


def _earliest(builder: _TimedBuilder, segment: _Segment) -> Wire:
    best = _applied(builder, segment, segment.start.wire)
    for _ in range(_LONGEST_STACK):
        below = _below(builder, segment)
        if below is None:
            break
        segment = _composed(builder, segment, below)
        best = min(best, _applied(builder, segment, segment.start.wire), key=builder.time)
    return best
