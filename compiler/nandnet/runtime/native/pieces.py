"""A piece of straight-line code, as a function of one frame in LLVM's assembly language.

Order and spills are settled already, so LLVM runs with its optimiser off and turns each line into
about one instruction. That compiles five times faster than letting it think, and runs as fast.
"""

from nandnet.logic.truth_tables import Table
from nandnet.logic.xag import AND, ONLY_A, ONLY_B, OR, XOR

_INSTRUCTIONS = {AND: "and", OR: "or", XOR: "xor", ONLY_A: "or", ONLY_B: "and"}


class Piece:
    def __init__(self, lanes: int) -> None:
        self._vector, self._slot_bytes = f"<{lanes} x i64>", 8 * lanes
        self._lines: list[str] = []
        self._names: dict[int, str] = {}

    def load(self, value: int, slot: int) -> None:
        self._names[value] = self._assign(f"load {self._vector}, ptr {self._address(slot)}")

    def store(self, value: int, slot: int) -> None:
        self._lines.append(f"store {self._vector} {self._names[value]}, ptr {self._address(slot)}")

    def operate(self, value: int, table: Table, a: int, b: int) -> None:
        names = self._names
        result = self._assign(f"{_INSTRUCTIONS[table]} {self._vector} {names[a]}, {names[b]}")
        if table in (ONLY_A, ONLY_B):
            # LLVM has no AND-NOT, but a & ~b is (a | b) ^ b, and ~a & b is (a & b) ^ b.
            result = self._assign(f"xor {self._vector} {result}, {names[b]}")
        names[value] = result

    def assembly(self, name: str) -> str:
        header = f"define void @{name}(ptr %frame) nounwind {{"
        return "\n".join([header, *self._lines, "ret void", "}"])

    def _address(self, slot: int) -> str:
        return self._assign(f"getelementptr i8, ptr %frame, i64 {slot * self._slot_bytes}")

    def _assign(self, instruction: str) -> str:
        name = f"%v{len(self._lines)}"
        self._lines.append(f"{name} = {instruction}")
        return name
