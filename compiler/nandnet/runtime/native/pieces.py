"""A piece of straight-line code, as a function of one frame in LLVM's assembly language.

Order and spills are settled already, so LLVM runs with its optimiser off and turns each line into
about one instruction. That compiles five times faster than letting it think, and runs as fast.
"""

from nandnet.logic.xag import AND, ONLY_A, ONLY_B, OR, XOR
from nandnet.runtime.native.spilling import Load, Operate, Step

_INSTRUCTIONS = {AND: "and", OR: "or", XOR: "xor", ONLY_A: "or", ONLY_B: "and"}


def assembly(name: str, steps: list[Step], lanes: int) -> str:
    vector = f"<{lanes} x i64>"
    lines = [f"define void @{name}(ptr %frame) nounwind {{"]
    names: dict[int, str] = {}
    for number, step in enumerate(steps):
        result, scratch = f"%v{number}", f"%t{number}"
        if isinstance(step, Operate):
            value, table, a, b = step
            operation = f"{_INSTRUCTIONS[table]} {vector} {names[a]}, {names[b]}"
            if table in (ONLY_A, ONLY_B):
                # LLVM has no AND-NOT, but a & ~b is (a | b) ^ b, and ~a & b is (a & b) ^ b.
                lines.append(f"{scratch} = {operation}")
                operation = f"xor {vector} {scratch}, {names[b]}"
            lines.append(f"{result} = {operation}")
            names[value] = result
            continue
        lines.append(f"{scratch} = getelementptr i8, ptr %frame, i64 {8 * lanes * step.slot}")
        if isinstance(step, Load):
            lines.append(f"{result} = load {vector}, ptr {scratch}")
            names[step.value] = result
        else:
            lines.append(f"store {vector} {names[step.value]}, ptr {scratch}")
    return "\n".join([*lines, "ret void", "}"])
