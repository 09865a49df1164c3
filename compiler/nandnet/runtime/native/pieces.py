"""A piece of straight-line code, as a function of one frame in LLVM's assembly language.

Order and spills are settled already, so LLVM runs with its optimiser off and turns each line into
about one instruction. That compiles five times faster than letting it think, and runs as fast.
"""

from nandnet.logic.graphs.xag import AND, ONLY_A, OR, XOR
from nandnet.logic.truth_tables import Table
from nandnet.runtime.native.llvm import Processor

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
