"""Functions that depend on some of their inputs only through how many of those are true."""

from collections.abc import Sequence

import numpy as np

from nandnet.ir import Builder, Bus
from nandnet.logic.adders import add_columns
from nandnet.logic.functions.specification import PartialFunction, Specification
from nandnet.logic.graphs.aig import Literal
from nandnet.logic.truth_tables import Table, cofactors, every_row, rows_of
from nandnet.support.packing import int_of_bits

Group = list[Literal]
"""Literals of the inputs, which count from 0, any two of which may trade values."""

_FEWEST = 3
"""Fewer inputs have a count with as many bits."""


def symmetric_groups(specification: Specification) -> list[Group]:
    """Every input, in groups in which all outputs are symmetric, or else alone."""
    count, groups = specification.input_count, list[Group]()
    tables = [rows for function in specification.outputs for rows in function]
    for variable in range(count):
        for group in groups:
            if (literal := _partner(tables, count, group[0] >> 1, variable)) is not None:
                group.append(literal)
                break
        else:
            groups.append([2 * variable])
    small = [[literal & ~1] for group in groups if len(group) < _FEWEST for literal in group]
    return small + [group for group in groups if len(group) >= _FEWEST]


def over_counts(specification: Specification, groups: Sequence[Group]) -> Specification:
    """The outputs as functions of the groups' counts. A count that is too high is a don't-care."""
    rows, width = every_row(specification.input_count), 0
    new_rows = np.zeros(len(rows), dtype=np.int64)
    for group in groups:
        new_rows |= sum(rows[:, literal >> 1] ^ (literal & 1) for literal in group) << width
        width += len(group).bit_length()

    def over_new_rows(table: Table) -> Table:
        reached = new_rows[rows_of(table, specification.input_count)]
        return int_of_bits(np.bincount(reached, minlength=1 << width) > 0)

    outputs = (
        PartialFunction(over_new_rows(on), over_new_rows(off)) for on, off in specification.outputs
    )
    return Specification(width, tuple(outputs))


def counts(builder: Builder, inputs: Bus, groups: Sequence[Group]) -> Bus:
    """The inputs of `over_counts`."""
    bits = []
    for group in groups:
        columns = [[builder.literal(inputs, literal) for literal in group]]
        columns += [[]] * (len(group).bit_length() - 1)
        bits += add_columns(builder, columns, shallow=False)
    return tuple(bits)


def _partner(tables: Sequence[Table], count: int, first: int, second: int) -> Literal | None:
    """The literal of the second variable that may trade values with the first, if there is one."""
    plain = negated = True
    for table in tables:
        low, high = (cofactors(half, count, second) for half in cofactors(table, count, first))
        plain, negated = plain and low[1] == high[0], negated and low[0] == high[1]
        if not (plain or negated):
            return None
    return 2 * second + (not plain)
