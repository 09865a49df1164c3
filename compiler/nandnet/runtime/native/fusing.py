"""From NAND gates to the fewer, stronger operations that processors have.

Any function of two values is one AND, OR, XOR or AND-NOT, or the opposite of one. So each wire is
described as a value and whether it is inverted, and NOT costs nothing. Where a gate's operands
both depend on the same two values, its truth table is taken over those two. That skips the gates
between: four NANDs become one XOR, whichever way they are arranged.
"""

from dataclasses import dataclass

from nandnet.ir import FALSE, TRUE, Netlist
from nandnet.support.arrays import Indices

# An operation is its truth table: bit 2b + a is the result for the operands a and b.
_A, _B, _ALWAYS = 0b1010, 0b1100, 0b1111
AND, OR, XOR = _A & _B, _A | _B, _A ^ _B
ONLY_A, ONLY_B = _A & ~_B, _B & ~_A

Operation = tuple[int, int, int]
"""One of those five, and the values a and b that it reads, the earlier first."""
_Literal = int
"""Twice a value, plus 1 if it is inverted."""

_GIVEN: Operation = (_A, -1, -1)


@dataclass(frozen=True)
class Program:
    """Values are numbered as wires are: the two constants, the sources, then the results."""

    operations: list[Operation]
    """What computes each value, with a placeholder for the constants and the sources."""
    first_result: int
    sinks: list[int]
    """The values to hand back. All are results, and no two are the same."""


def fuse(netlist: Netlist, sinks: Indices) -> Program:
    operations = [_GIVEN] * netlist.first_gate
    known: dict[Operation, int] = {}
    literals = [2 * wire for wire in range(netlist.first_gate)]
    literals[TRUE] = 2 * FALSE + 1
    for left, right in zip(*netlist.operands.T.tolist(), strict=True):
        if left == right:
            literals.append(literals[left] ^ 1)
        else:
            table, a, b = _conjunction(operations, literals[left], literals[right])
            literals.append(_literal(operations, known, table, a, b) ^ 1)
    wanted = [literals[sink] for sink in sinks.tolist()]
    return Program(operations, netlist.first_gate, _own_results(operations, wanted))


def _conjunction(operations: list[Operation], left: _Literal, right: _Literal) -> Operation:
    """The AND of two literals, as a truth table over the earliest two values that decide it."""
    early, late = (left, right) if left < right else (right, left)
    early_value, late_value = early >> 1, late >> 1
    late_table, a, b = operations[late_value]
    early_table, early_a, early_b = operations[early_value]
    if early_value == late_value:
        a, b, early_table, late_table = early_value, late_value, _A, _A
    elif early_value in (a, b):
        early_table = _A if early_value == a else _B
    elif a < 0 or (early_a, early_b) != (a, b):
        a, b, early_table, late_table = early_value, late_value, _A, _B
    return (early_table ^ _ALWAYS * (early & 1)) & (late_table ^ _ALWAYS * (late & 1)), a, b


def _literal(
    operations: list[Operation], known: dict[Operation, int], table: int, a: int, b: int
) -> _Literal:
    """A function of two values, as a literal. Its operation is added if it is new."""
    inverted = table & 1
    table ^= _ALWAYS * inverted
    if table in (0, _A, _B):
        value = FALSE if table == 0 else a if table == _A else b
    else:
        value = known.setdefault((table, a, b), len(operations))
        if value == len(operations):
            operations.append((table, a, b))
    return 2 * value + inverted


def _own_results(operations: list[Operation], literals: list[_Literal]) -> list[int]:
    """A result for each literal, by way of a NOT or a copy where it has none of its own."""
    results: dict[int, None] = {}
    for literal in literals:
        value, inverted = divmod(literal, 2)
        if inverted or value in results or operations[value] is _GIVEN:
            operations.append((XOR, TRUE if inverted else FALSE, value))
            value = len(operations) - 1
        results[value] = None
    return list(results)
