"""Literals, and the and-inverter graph (AIG).

A literal is twice a node, plus one for its complement: `literal >> 1` is the node, and
`literal ^ 1` the NOT. Node 0 is false, so the literals 0 and 1 are `FALSE` and `TRUE`. The inputs
follow it, and then the gates in topological order.

Every gate of an AIG is the AND of two literals. Gates are hashed as they are made, so circuits that
are included over the same inputs share every gate that they have in common.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial

from nandnet.ir import FALSE, TRUE, Builder, Netlist, Port
from nandnet.logic.budget import UNLIMITED, Budget

Literal = int
Images = Sequence[Literal] | Mapping[int, Literal]
"""For each node of one graph, the literal that stands for it in another."""


def mapped(literals: Iterable[Literal], images: Images) -> list[Literal]:
    return [images[literal >> 1] ^ (literal & 1) for literal in literals]


class Aig:
    def __init__(self, input_count: int) -> None:
        self.first_gate = 1 + input_count
        self.fanin0 = [FALSE] * self.first_gate
        self.fanin1 = [FALSE] * self.first_gate
        self._hashed: dict[int, Literal] = {}

    def __len__(self) -> int:
        return len(self.fanin0)

    @property
    def inputs(self) -> range:
        return range(2, 2 * self.first_gate, 2)

    @property
    def gates(self) -> range:
        return range(self.first_gate, len(self))

    def and_(self, a: Literal, b: Literal) -> Literal:
        if a > b:
            a, b = b, a
        if a == FALSE or a == b ^ 1:
            return FALSE
        if a in (TRUE, b):
            return b
        new = 2 * len(self.fanin0)
        literal = self._hashed.setdefault(a << 32 | b, new)
        if literal == new:
            self.fanin0.append(a)
            self.fanin1.append(b)
        return literal

    def miter(self, a: Sequence[Literal], b: Sequence[Literal]) -> list[Literal]:
        """Literals that are all false exactly where `a` and `b` are equal."""
        pairs = zip(a, b, strict=True)
        return [self.and_(x ^ flip, y ^ flip ^ 1) for x, y in pairs for flip in (0, 1)]

    def include(
        self, netlist: Netlist, sources: Sequence[Literal], budget: Budget = UNLIMITED
    ) -> list[Literal]:
        """Copy a netlist's gates, fed from `sources`. Returns the literal of each of its wires."""
        wires = [FALSE, TRUE, *sources]
        for a, b in budget.each(zip(*netlist.operands.T.tolist(), strict=True)):
            wires.append(self.and_(wires[a], wires[b]) ^ 1)
        return wires

    def sinks_of(
        self, netlist: Netlist, sources: Sequence[Literal], budget: Budget = UNLIMITED
    ) -> list[Literal]:
        """As `include`, but returns only the literals of the outputs and of the next state."""
        wires = self.include(netlist, sources, budget)
        return [wires[wire] for wire in netlist.output_wires.tolist()]

    def _copy(self, other: "Aig", gate: int, images: Images) -> Literal:
        """Make another graph's gate here."""
        a, b = other.fanin0[gate], other.fanin1[gate]
        return self.and_(images[a >> 1] ^ (a & 1), images[b >> 1] ^ (b & 1))

    def cone(self, roots: Iterable[Literal], leaves: Container[int] = ()) -> list[int]:
        """The gates that `roots` depend on, in order, down to the inputs or to `leaves`."""
        gates, pending = set(), [root >> 1 for root in roots]
        while pending:
            node = pending.pop()
            if node >= self.first_gate and node not in gates and node not in leaves:
                gates.add(node)
                pending += (self.fanin0[node] >> 1, self.fanin1[node] >> 1)
        return sorted(gates)

    def merged(self, equals: Sequence[Literal]) -> tuple["Aig", list[Literal]]:
        """The graph with each node replaced by its equal, which is no later, and its literals."""
        part = Aig(len(self.inputs))
        images = [FALSE, *part.inputs]
        for gate in self.gates:
            node, negated = divmod(equals[gate], 2)
            images.append(
                part._copy(self, gate, images) if node == gate else images[node] ^ negated
            )
        return part, images

    def extract(
        self, roots: Sequence[Literal], budget: Budget = UNLIMITED
    ) -> tuple["Aig", list[Literal]]:
        """A graph of only the gates that `roots` need, and the roots' literals in it."""
        part = Aig(len(self.inputs))
        images = [FALSE, *part.inputs] + [FALSE] * len(self.gates)
        for gate in budget.each(self.cone(roots)):
            images[gate] = part._copy(self, gate, images)
        return part, mapped(roots, images)

    def any_of(self, roots: Sequence[Literal], support: Sequence[int]) -> Netlist:
        """The OR of `roots`, as a netlist over their support."""
        builder = Builder("miter")
        wires = dict(zip(support, builder.input(Port("support", len(support))), strict=True))
        wire = partial(builder.literal, wires)
        for gate in self.cone(roots):
            wires[gate] = builder.and_(wire(self.fanin0[gate]), wire(self.fanin1[gate]))
        builder.output(Port("differ"), [builder.any(map(wire, roots))])
        return builder.finish()
