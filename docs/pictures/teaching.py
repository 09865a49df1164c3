"""The pictures of teaching.md."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import nandnet

IMAGES = Path("docs/images")
PAGE = Path("docs/guides/teaching.md").read_text(encoding="utf-8")

nandnet.parse("F(A,B,C,D) = Σ(0,2,3,5,7,8,10,11,13,15)").draw(IMAGES / "kmap.svg", view="kmap")
nandnet.parse("F = AB + A'C + (B ⊕ C)'").draw(IMAGES / "source_gates.svg", view="source")

adder = nandnet.read("examples/adder.bool", params={"N": 3})
adder.draw(IMAGES / "source_modules.svg", view="source")

(table,) = re.findall(r"```csv detector.csv\n(.*?)```", PAGE, re.DOTALL)
with TemporaryDirectory() as folder:
    (path := Path(folder) / "detector.csv").write_text(table, encoding="utf-8")
    detector = nandnet.read(path)
nandnet.compile(detector).draw_timing(IMAGES / "timing.svg", {"x": [1, 0, 1, 0, 1, 1]})
detector.draw(IMAGES / "states.svg", view="states")
