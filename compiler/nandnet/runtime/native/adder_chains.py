"""A loop of machine code that runs a list of full adders on rows of packed words.

A chain starts from one row and adds two more at a time. Its sum bit stays in registers, each carry
goes to a row, and the last sum bit goes to a row too. In the list, a chain is its first row, its
number of adders and its sum's row, and then each adder's two operands and its carry's row.
"""

import ctypes
from collections.abc import Iterable
from functools import cache

import numpy as np

from nandnet.runtime.native.kernel import aligned
from nandnet.runtime.native.llvm import MachineCode, widest
from nandnet.support.arrays import Indices, Words

_REGISTERS_A_ROW = 4
_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p)
_LOOP = """
define void @run(ptr %rows, ptr %list, ptr %end) {{
entry:
  br label %chain
chain:
  %head = phi ptr [%list, %entry], [%next, %finish]
  {head}
  %initial = load {row}, ptr %head.0.row
  %first = getelementptr [3 x i32], ptr %head, i64 1
  %count = udiv i32 %head.1, {words}
  %stop = getelementptr [3 x i32], ptr %first, i32 %count
  br label %add
add:
  %adder = phi ptr [%first, %chain], [%next, %add]
  %sum = phi {row} [%initial, %chain], [%new_sum, %add]
  {adder}
  %a = load {row}, ptr %adder.0.row
  %b = load {row}, ptr %adder.1.row
  %either = xor {row} %a, %b
  %generate = and {row} %a, %b
  %propagate = and {row} %either, %sum
  %carry = or {row} %generate, %propagate
  %new_sum = xor {row} %either, %sum
  store {row} %carry, ptr %adder.2.row
  %next = getelementptr [3 x i32], ptr %adder, i64 1
  %has_adders = icmp ult ptr %next, %stop
  br i1 %has_adders, label %add, label %finish
finish:
  store {row} %new_sum, ptr %head.2.row
  %has_chains = icmp ult ptr %next, %end
  br i1 %has_chains, label %chain, label %exit
exit:
  ret void
}}
"""
_FIELD = """
  %{name}.{k}.at = getelementptr i32, ptr %{name}, i64 {k}
  %{name}.{k} = load i32, ptr %{name}.{k}.at
  %{name}.{k}.row = getelementptr i64, ptr %rows, i32 %{name}.{k}
"""


def listed(chains: Iterable[tuple[Indices, Indices, int]]) -> Indices:
    """Each chain is an odd number of rows to add, a row for each carry, and its sum's row."""
    parts = []
    for added, carries, sum_row in chains:
        parts.append(np.array([[added[0], len(carries), sum_row]]))
        parts.append(np.column_stack([added[1::2], added[2::2], carries]))
    return np.concatenate(parts)


class AdderChains:
    def __init__(self, lists: Iterable[Indices]) -> None:
        self.tile_words = words = _REGISTERS_A_ROW * widest().lanes
        self._list = np.concatenate([each.astype(np.int32) for each in lists])
        self._row_count = 1 + int(self._list.max())
        self._list *= words
        self._code, address = _compiled(words)
        self._function = _SIGNATURE(address)

    def new_rows(self) -> Words:
        """Zeros, as (rows, words of a tile)."""
        rows = aligned((self._row_count, self.tile_words))
        rows[:] = 0
        return rows

    def run(self, rows: Words) -> None:
        start = self._list.ctypes.data
        self._function(rows.ctypes.data, start, start + self._list.nbytes)


@cache
def _compiled(words: int) -> tuple[MachineCode, int]:
    fields = {
        name: "".join(_FIELD.format(name=name, k=k) for k in range(3)) for name in ("head", "adder")
    }
    code = MachineCode(widest(), optimize=True)
    return code, code.add("run", _LOOP.format(row=f"<{words} x i64>", words=words, **fields))
