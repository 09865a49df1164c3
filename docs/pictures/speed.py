"""The plot of the table in docs/measurements.md."""

import runpy
from pathlib import Path

draw = runpy.run_path("benchmarks/speed/plot.py")["draw"]
parts = Path("docs/measurements.md").read_text(encoding="utf-8").split("\n\n")
(table,) = (part for part in parts if part.startswith("| Circuit | Run by |"))
draw(table, Path("docs/images/speed.svg"))
