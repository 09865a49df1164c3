"""The program that `yosys.py` runs in a process of its own, since Yosys exits on any error.

It reads a job as JSON from standard input, and writes the flattened design, as one-bit cells, in
Yosys's JSON. Passes take their arguments as lists, so no name is ever parsed as a script.

No pass here optimises registers. Yosys would take one with no initial value to start at whatever
suits it, and nandnet promises 0.
"""

import json
import sys
from typing import Any, NoReturn

MAX_MEMORY_BITS = 1 << 17
REGISTER_MARK = "nandnet_register"

_SIGNED = 2
_ELABORATE = """
    setattr -mod -unset keep_hierarchy
    setattr -unset keep_hierarchy
    proc -noopt
    flatten -noscopeinfo
    delete t:$print t:$check
    tribuf
"""
# Until the first clean-up, the wire on a flip-flop's Q is the one that the source declared.
_MARK_REGISTERS = f"setattr -set {REGISTER_MARK} 1 t:$*dff* t:$*latch* %u %co:+[Q] w:* %i"
# With a buffer for each `assign`, `check` names a twice-driven wire, which clean-up would merge.
_CHECK = f"""
    {_MARK_REGISTERS}
    insbuf
    check
    opt_clean
"""
_LOWER = f"""
    opt_expr -keepdc
    memory_collect
    memory_map
    {_MARK_REGISTERS}
    opt_expr -mux_undef -keepdc
    wreduce -keepdc
    opt_clean
    techmap
    opt_expr -keepdc
    opt_clean
"""


def main() -> None:
    from pyosys import libyosys as yosys

    job = json.load(sys.stdin)
    design = yosys.Design()

    def run(*words: str) -> None:
        yosys.Pass.call(design, list(words))

    def run_script(script: str) -> None:
        for line in script.strip().splitlines():
            run(*line.split())

    for path in job["files"]:
        options = ["-sv"] * path.endswith(".sv") + ["-defer"] * bool(job["top"])
        run("read_verilog", "-nodisplay", "-noblackbox", *options, path)
    top = _top(design, job["top"])
    top_name = _name(top.name)  # Taken now, because `hierarchy` may free that module.
    params = {design.id_add(f"\\{name}"): _integer(yosys, n) for name, n in job["params"].items()}
    run("hierarchy", "-simcheck", "-top", top.derive(design, params, False).str())
    run_script(_ELABORATE)
    _check_memories(design.top_module())
    run_script(_CHECK)
    _settle_tests_for_x(yosys, design.top_module())
    run_script(_LOWER)
    run("rename", "-top", f"\\{top_name}")
    run("write_json", job["result"])


def _integer(yosys: Any, number: int) -> Any:
    """Signed, as a number in the source would be. `hierarchy -chparam` loses the sign."""
    width = max(32, number.bit_length() + 1)
    constant = yosys.Const.from_string(f"{number % (1 << width):0{width}b}")
    constant.flags = _SIGNED
    return constant


def _top(design: Any, wanted: str | None) -> Any:
    """The module asked for, or the only one that no other uses."""
    modules = {_name(module.name): module for module in design.modules_.values()}
    if not modules:
        _fail("there is no Verilog module here", "a design starts with `module`")
    if wanted and wanted not in modules:
        _fail(f"there is no module `{wanted}`", f"the modules are {', '.join(sorted(modules))}")
    if wanted:
        return modules[wanted]
    used = set()
    for name, module in modules.items():
        used |= {_name(cell.type) for cell in module.cells_.values()} - {name}
    roots = sorted(name for name, module in modules.items() if name not in used and module.ports)
    if not roots:
        _fail("there is no top module with ports", "name one with --top")
    if len(roots) > 1:
        _fail(f"several modules could be the top: {', '.join(roots)}", "name one with --top")
    return modules[roots[0]]


def _check_memories(module: Any) -> None:
    bits = {_name(each.name): each.width * each.size for each in module.memories.values()}
    if (total := sum(bits.values())) > MAX_MEMORY_BITS:
        _fail(
            f"the memories have {total:,} bits, and the limit is {MAX_MEMORY_BITS:,}",
            f"the largest is `{max(bits, key=bits.__getitem__)}`",
        )


def _settle_tests_for_x(yosys: Any, module: Any) -> None:
    """No wire is ever x or z, so `a === 1'bx` is false. Left to Yosys, the x would become 0."""

    def is_undefined(operand: Any) -> bool:
        constants = [bit.data for bit in operand.to_sigbit_vector() if not bit.is_wire()]
        return yosys.State.Sx in constants or yosys.State.Sz in constants

    for cell in list(module.cells_.values()):
        if (kind := cell.type.str()) in ("$eq", "$eqx", "$nex"):
            a, b, y = (cell.getPort(module.design.id_add(f"\\{pin}")) for pin in "ABY")
            if is_undefined(a) != is_undefined(b):
                module.connect(y, yosys.SigSpec(int(kind == "$nex"), y.size()))
                module.remove(cell)


def _name(identifier: Any) -> str:
    return str(identifier.str()).removeprefix("$abstract").removeprefix("\\")


def _fail(message: str, hint: str) -> NoReturn:
    sys.exit(f"ERROR: {message}\nHINT: {hint}")


if __name__ == "__main__":
    main()
