"""The and-inverter graph that proofs work on.

A NOT is no node here, only a mark on an edge, so a wire and its complement are one node, and two
circuits that are included over the same inputs share every gate that they have in common.

Node 0 is false, the inputs follow, and then the ANDs in topological order. A literal is twice a
node, plus one for its complement.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from heapq import heappop, heappush

from nandnet.ir import Builder, Netlist, Port
from nandnet.logic.budget import Budget

Literal = int
FALSE, TRUE = 0, 1


class Aig:
    def __init__(self, input_count: int) -> None:
        self.first_gate = 1 + input_count
        self.left = [FALSE] * self.first_gate
        self.right = [FALSE] * self.first_gate
        self.levels = [0] * self.first_gate
        self._shared: dict[int, Literal] = {}

    def __len__(self) -> int:
        return len(self.left)

    @property
    def inputs(self) -> range:
        return range(2, 2 * self.first_gate, 2)

    def and_(self, a: Literal, b: Literal) -> Literal:
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        if a in (TRUE, b):
            return b
        new = 2 * len(self.left)
        literal = self._shared.setdefault(a << 32 | b, new)
        if literal == new:
            self.left.append(a)
            self.right.append(b)
            self.levels.append(1 + max(self.levels[a >> 1], self.levels[b >> 1]))
        return literal

    def differences(self, a: Sequence[Literal], b: Sequence[Literal]) -> list[Literal]:
        """The miter: literals that are all false exactly where `a` and `b` are equal."""
        pairs = zip(a, b, strict=True)
        return [self.and_(x ^ flip, y ^ flip ^ 1) for x, y in pairs for flip in (0, 1)]

    def include(
        self, netlist: Netlist, sources: Sequence[Literal], budget: Budget
    ) -> list[Literal]:
        """Copy a netlist's gates, fed from `sources`. Returns the literal of each of its wires."""
        wires = [FALSE, TRUE, *sources]
        for a, b in budget.each(zip(*netlist.operands.T.tolist(), strict=True)):
            wires.append(self.and_(wires[a], wires[b]) ^ 1)
        return wires

    def copy(self, other: "Aig", node: int, images: Sequence[Literal]) -> Literal:
        """Make another graph's gate from the literals that stand for its nodes here."""
        a, b = other.left[node], other.right[node]
        return self.and_(images[a >> 1] ^ (a & 1), images[b >> 1] ^ (b & 1))

    def redirect(self, node: int, literal: Literal) -> None:
        """From now on, whoever asks for this gate gets `literal`."""
        self._shared[self.left[node] << 32 | self.right[node]] = literal

    def cone(self, roots: Sequence[Literal]) -> list[int]:
        """The inputs and gates that `roots` depend on, in order."""
        needed = bytearray(len(self))
        for root in roots:
            needed[root >> 1] = 1
        for node in reversed(range(self.first_gate, len(self))):
            if needed[node]:
                needed[self.left[node] >> 1] = needed[self.right[node] >> 1] = 1
        return [node for node in range(1, len(self)) if needed[node]]

    def extract(self, roots: Sequence[Literal], budget: Budget) -> tuple["Aig", list[Literal]]:
        """A graph of only the gates that `roots` need, and the roots' literals in it."""
        part = Aig(self.first_gate - 1)
        images = [FALSE, *part.inputs] + [FALSE] * (len(self) - self.first_gate)
        gates = [node for node in self.cone(roots) if node >= self.first_gate]
        for node in budget.each(gates):
            images[node] = part.copy(self, node, images)
        return part, mapped(roots, images)

    def descend(self, roots: Sequence[Literal]) -> Iterator[tuple[int, int]]:
        """The gates under `roots`, deepest first, each with the size of the cut that it leaves.

        The gates so far are always a window: the roots as a function of that cut.
        """
        seen = {root >> 1 for root in roots} | {0}
        cut = sorted((-self.levels[node], -node) for node in seen if node)
        while cut and cut[0][0]:
            node = -heappop(cut)[1]
            for operand in (self.left[node] >> 1, self.right[node] >> 1):
                if operand not in seen:
                    seen.add(operand)
                    heappush(cut, (-self.levels[operand], -operand))
            yield node, len(cut)

    def any_of(self, roots: Sequence[Literal], support: Sequence[int]) -> Netlist:
        """The OR of `roots`, as a netlist over the inputs that they depend on."""
        builder = Builder("miter")
        wires = dict(zip(support, builder.input(Port("support", len(support))), strict=True))
        wire = partial(builder.literal, wires)
        for node in self.cone(roots)[len(support) :]:
            wires[node] = builder.and_(wire(self.left[node]), wire(self.right[node]))
        builder.output(Port("differ"), [builder.any(map(wire, roots))])
        return builder.finish()


def mapped(literals: Sequence[Literal], images: Sequence[Literal]) -> list[Literal]:
    """Literals in another graph, given the literal that stands for each node there."""
    return [images[literal >> 1] ^ (literal & 1) for literal in literals]
