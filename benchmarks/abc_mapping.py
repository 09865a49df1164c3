"""ABC at nandnet's job: from a circuit file to two-input NANDs, with a NOT counted as one."""

import re
import shutil
from pathlib import Path

from tests.abc_oracle import run_abc

QUICK = "strash; map -a"
THOROUGH = "strash; dc2; dc2; dch; amap -m"
DEEP = "strash; &get; &deepsyn -T 10; &put; dch; amap -m"
SHALLOW = "strash; dch; if -g; strash; dch; if -g; strash; dch; map"
FACTORED = f"fx; {THOROUGH}"
COLLAPSED = f"collapse; sop; {FACTORED}"

_READERS = {".aig": "read", ".pla": "read", ".truth": "read_truth -xf"}
_CELLS = {"zero": "CONST0", "one": "CONST1", "wire": "a", "not": "!a", "nand": "!(a*b)"}


def map_to_nands(source: Path, script: str, blif: Path) -> int:
    """Write the result to `blif`, and return its gates."""
    shutil.copy(source, copy := blif.with_name(f"source{source.suffix}"))
    blif.with_name("nand.genlib").write_text("".join(map(_genlib_line, _CELLS)))
    said = run_abc(
        f"read_library nand.genlib; {_READERS[source.suffix]} {copy.name}; {script};"
        f" print_stats; unmap; write_blif {blif.name}",
        blif.parent,
    )
    return round(float(re.search(r"area *= *([\d.]+)", said)[1]))


def _genlib_line(name: str) -> str:
    function = _CELLS[name]
    cost = int("!" in function)
    pins = f"PIN * {'INV' if cost else 'NONINV'} 1 999 {cost} 0 {cost} 0" * ("a" in function)
    return f"GATE {name} {cost} y={function}; {pins}\n"
