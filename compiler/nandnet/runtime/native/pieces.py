"""A schedule as pieces of straight-line code, each a function of one frame in LLVM's assembly.

A frame is a row of slots, each a vector register wide: the two constants, the sources, the sinks,
and then scratch slots, which are used again once their value is dead. When the registers are full,
the value whose next use is furthest off leaves them. That is Belady's rule, and for straight-line
code it makes the fewest loads.

With order and spills settled, LLVM runs with its optimiser off and turns each line into about one
instruction. That compiles five times faster than letting it think, and runs as fast.
"""

import sys
from collections.abc import Iterator

from nandnet.logic.graphs.xag import AND, ONLY_A, OR, XOR
from nandnet.logic.truth_tables import Table
from nandnet.runtime.native.llvm import Processor
from nandnet.runtime.native.schedule import Schedule

_NEVER = sys.maxsize
_INSTRUCTIONS = {AND: "and", OR: "or", XOR: "xor"}


class Piece:
    def __init__(self, processor: Processor) -> None:
        self._vector, self._slot_bytes = f"<{processor.lanes} x i64>", 8 * processor.lanes
        self._and_not = processor.and_not
        self._lines: list[str] = []
        self._names: dict[int, str] = {}

    def load(self, value: int, slot: int) -> None:
        self._names[value] = self._assign(f"load {self._vector}, ptr {self._address(slot)}")

    def store(self, value: int, slot: int) -> None:
        self._lines.append(f"store {self._vector} {self._names[value]}, ptr {self._address(slot)}")

    def operate(self, value: int, table: Table, a: int, b: int) -> None:
        vector, x, y = self._vector, self._names[a], self._names[b]
        if table in _INSTRUCTIONS:
            instruction = f"{_INSTRUCTIONS[table]} {vector} {x}, {y}"
        elif self._and_not:
            negated, plain = (y, x) if table == ONLY_A else (x, y)
            instruction = f"call {vector} asm {self._and_not}({vector} {negated}, {vector} {plain})"
        else:
            # LLVM has no AND-NOT, but x & ~y is (x | y) ^ y, and ~x & y is (x & y) ^ y.
            half = self._assign(f"{'or' if table == ONLY_A else 'and'} {vector} {x}, {y}")
            instruction = f"xor {vector} {half}, {y}"
        self._names[value] = self._assign(instruction)

    def assembly(self, name: str) -> str:
        header = f"define void @{name}(ptr %frame) nounwind {{"
        return "\n".join([header, *self._lines, "ret void", "}"])

    def _address(self, slot: int) -> str:
        return self._assign(f"getelementptr i8, ptr %frame, i64 {slot * self._slot_bytes}")

    def _assign(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name


class Spiller:
    def __init__(self, schedule: Schedule, processor: Processor) -> None:
        self._operations, self._processor = schedule.operations, processor
        self._order, given = schedule.order, schedule.first_result
        self._sink_slots = {value: slot for slot, value in enumerate(schedule.sinks, given)}
        self._slots = {value: value for value in range(given)}
        self._held: dict[int, int] = {}
        """The values in registers, each with the time of its next use."""
        self._free_slots: list[int] = []
        self._first_scratch = given + len(schedule.sinks)
        self.slot_count = self._first_scratch
        """The size of the frame for the pieces made so far."""

    def pieces(self, length: int) -> Iterator[Piece]:
        """The code for `length` operations at a time. No register is held between pieces."""
        next_uses = self._next_uses()
        for start in range(0, len(self._order), length):
            piece = Piece(self._processor)
            for value in self._order[start : start + length]:
                self._compute(piece, value, *next_uses.pop())
            self._evict(piece, keep=0)
            yield piece

    def _next_uses(self) -> list[tuple[int, int, int]]:
        """For each operation, last first: when its result and each operand are next read."""
        upcoming, next_uses = [_NEVER] * len(self._operations), []
        for time in reversed(range(len(self._order))):
            _, a, b = self._operations[value := self._order[time]]
            next_uses.append((upcoming[value], upcoming[a], upcoming[b]))
            upcoming[a] = upcoming[b] = time
        return next_uses

    def _compute(self, piece: Piece, value: int, use: int, a_use: int, b_use: int) -> None:
        table, a, b = self._operations[value]
        for operand in a, b:
            if operand not in self._held:
                piece.load(operand, self._slots[operand])
        self._hold(a, a_use)
        self._hold(b, b_use)
        piece.operate(value, table, a, b)
        if value in self._sink_slots:
            self._store(piece, value, self._sink_slots[value])
        self._hold(value, use)
        self._evict(piece, keep=self._processor.registers)

    def _hold(self, value: int, next_use: int) -> None:
        if next_use != _NEVER:
            self._held[value] = next_use
            return
        self._held.pop(value, None)
        if (slot := self._slots.pop(value, 0)) >= self._first_scratch:
            self._free_slots.append(slot)

    def _evict(self, piece: Piece, keep: int) -> None:
        while len(self._held) > keep:
            value = max(self._held, key=self._held.__getitem__)
            del self._held[value]
            if value not in self._slots:
                self._store(piece, value, self._scratch_slot())

    def _store(self, piece: Piece, value: int, slot: int) -> None:
        self._slots[value] = slot
        piece.store(value, slot)

    def _scratch_slot(self) -> int:
        if self._free_slots:
            return self._free_slots.pop()
        self.slot_count += 1
        return self.slot_count - 1
