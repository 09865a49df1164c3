"""Turning chains into trees, for fewer layers: ripple carries, comparators, long XORs.

Follow each gate back through its later operand. Along that chain, every step is `u & s`, `u | s`
or `u ^ s` for a side input s, and any run of the first two kinds is one `g | p & u`. Such
segments compose without waiting for u, as in a prefix adder. Each gate keeps a stack of the
segments that lead to it, merged like the digits of a binary counter, and jumps over as many as
make it usefully earlier. Times are counted in AND gates; a NOT is free.
"""

from dataclasses import dataclass

from nandnet.ir import FALSE, TRUE, Builder, Netlist, Wire

_LONGEST_STACK = 12


@dataclass(frozen=True, slots=True)
class _Segment:
    """`makes | passes & start`, or `makes ^ start` if `passes` is None."""

    makes: Wire
    passes: Wire | None
    start: "_Signal"


@dataclass(frozen=True, slots=True)
class _Signal:
    wire: Wire
    segment: _Segment | None = None
    """How to get the wire, or its NOT if `inverted`, from earlier in its chain."""
    inverted: bool = False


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
            is_and = a != b and min(a, b) > TRUE
            self._times.setdefault(wire, max(self.time(a), self.time(b)) + is_and)
        return wire


def rebalance(netlist: Netlist, margin: int) -> Netlist:
    """A gate jumps ahead if that gains at least `margin`: the lower, the shallower and larger."""
    builder = _TimedBuilder(netlist.name)
    signals = [_Signal(wire) for wire in (FALSE, TRUE, *builder.sources_like(netlist))]
    operands = [[wire, -1] for wire in range(netlist.first_gate)] + netlist.operands.tolist()
    for a, b in operands[netlist.first_gate :]:
        if a == b:
            signals.append(_negated(builder, signals[a]))
            continue
        plain = builder.nand(signals[a].wire, signals[b].wire)
        xor = _as_xor(operands, a, b)
        side, chain = sorted(
            (signals[w] for w in (xor or (a, b))[:2]), key=lambda s: builder.time(s.wire)
        )
        start = _negated(builder, chain) if chain.inverted else chain
        if xor:
            step, inverted = _Segment(side.wire, None, start), chain.inverted ^ xor[2]
        elif chain.inverted:  # nand(~u, s) = u | ~s
            step, inverted = _Segment(builder.not_(side.wire), TRUE, start), False
        else:
            step, inverted = _Segment(FALSE, side.wire, start), True
        segment = _merged(builder, step)
        wire = _earliest(builder, segment)
        if builder.time(wire) + margin > builder.time(plain):
            wire = plain
        elif inverted:
            wire = builder.not_(wire)
        signals.append(_Signal(wire, segment, inverted))
    builder.sinks_like(netlist, (signals[wire].wire for wire in netlist.output_wires.tolist()))
    return builder.finish()


def _negated(builder: Builder, signal: _Signal) -> _Signal:
    return _Signal(builder.not_(signal.wire), signal.segment, not signal.inverted)


def _as_xor(operands: list[list[int]], a: int, b: int) -> tuple[int, int, bool] | None:
    """The wires of which `nand(a, b)` is the XOR, and whether it is in fact their XNOR."""

    def without_not(wire: int) -> int:
        return operands[wire][0] if operands[wire][0] == operands[wire][1] else wire

    if min(*operands[a], *operands[b]) < 0:
        return None
    below = sorted({without_not(wire) for wire in operands[a] + operands[b]})
    tables = dict(zip(below, (0b1010, 0b1100), strict=False))
    for wire in [*below[2:], *operands[a], *operands[b], a, b]:
        left, right = operands[wire]
        for each in (left, right):
            if each not in tables and without_not(each) in tables:
                tables[each] = 0b1111 ^ tables[without_not(each)]
        if wire not in tables:
            if left not in tables or right not in tables:
                return None
            tables[wire] = 0b1111 ^ (tables[left] & tables[right])
    both = tables[a] & tables[b]
    return (below[0], below[1], both == 0b0110) if both in (0b0110, 0b1001) else None


def _ready(builder: _TimedBuilder, segment: _Segment) -> int:
    return max(builder.time(segment.makes), builder.time(segment.passes))


def _below(builder: _TimedBuilder, segment: _Segment) -> _Segment | None:
    """The segment before this one, if it is of the same kind and this one waits for it."""
    below = segment.start.segment
    if below is None or (below.passes is None) != (segment.passes is None):
        return None
    return below if builder.time(segment.start.wire) > _ready(builder, segment) else None


def _composed(builder: Builder, upper: _Segment, lower: _Segment) -> _Segment:
    passes = None if upper.passes is None else builder.and_(upper.passes, lower.passes or FALSE)
    return _Segment(_applied(builder, upper, lower.makes), passes, lower.start)


def _applied(builder: Builder, segment: _Segment, wire: Wire) -> Wire:
    if segment.passes is None:
        return builder.xor(segment.makes, wire)
    return builder.or_(segment.makes, builder.and_(segment.passes, wire))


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
