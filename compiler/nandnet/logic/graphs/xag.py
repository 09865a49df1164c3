"""The XOR-and graph (XAG): a netlist in which each XOR is found, and is one gate.

Any function of two nodes is one AND, OR, XOR or AND-NOT, or the complement of one. Where both
operands of a NAND depend on the same two nodes, its truth table is taken over those two. That skips
the gates between: four NANDs become one XOR, whichever way they are arranged.
"""

from dataclasses import dataclass

from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.truth_tables import Table, everywhere, variables

(_A, _B), _ALWAYS = variables(2), everywhere(2)
AND, OR, XOR = _A & _B, _A | _B, _A ^ _B
ONLY_A, ONLY_B = _A & ~_B, _B & ~_A

Operation = tuple[Table, int, int]
"""One of those five tables, and the nodes a and b that it reads, the earlier first."""

_NO_OPERATION: Operation = (_A, -1, -1)


@dataclass(frozen=True)
class Xag:
    """The constants and the sources are numbered as their wires are, and the gates follow."""

    operations: list[Operation]
    """By node, with a placeholder for the constants and the sources."""
    literals: list[Literal]
    """By wire of the netlist."""


def to_xag(netlist: Netlist) -> Xag:
    operations = [_NO_OPERATION] * netlist.first_gate
    hashed: dict[Operation, int] = {}
    literals = [FALSE, TRUE, *range(4, 2 * netlist.first_gate, 2)]
    for left, right in zip(*netlist.operands.T.tolist(), strict=True):
        if left == right:
            literals.append(literals[left] ^ 1)
        else:
            table, a, b = _conjunction(operations, literals[left], literals[right])
            literals.append(_literal(operations, hashed, table, a, b) ^ 1)
    return Xag(operations, literals)


def _conjunction(operations: list[Operation], left: Literal, right: Literal) -> Operation:
    """The AND of two literals, as a truth table over the earliest two nodes that decide it."""
    early, late = (left, right) if left < right else (right, left)
    early_node, late_node = early >> 1, late >> 1
    late_table, a, b = operations[late_node]
    early_table, early_a, early_b = operations[early_node]
    if early_node == late_node:
        a, b, early_table, late_table = early_node, late_node, _A, _A
    elif early_node in (a, b):
        early_table = _A if early_node == a else _B
    elif a < 0 or (early_a, early_b) != (a, b):
        a, b, early_table, late_table = early_node, late_node, _A, _B
    return (early_table ^ _ALWAYS * (early & 1)) & (late_table ^ _ALWAYS * (late & 1)), a, b


def _literal(
    operations: list[Operation], hashed: dict[Operation, int], table: Table, a: int, b: int
) -> Literal:
    """A function of two nodes, as a literal. Its operation is added if it is new."""
    negated = table & 1
    table ^= _ALWAYS * negated
    if table in (0, _A, _B):
        node = FALSE if table == 0 else a if table == _A else b
    else:
        node = hashed.setdefault((table, a, b), len(operations))
        if node == len(operations):
            operations.append((table, a, b))
    return 2 * node + negated
