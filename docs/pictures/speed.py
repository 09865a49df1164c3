"""The plot of the table in docs/speed.md."""

import runpy
from pathlib import Path

draw = runpy.run_path("benchmarks/speed/plot.py")["draw"]
draw(Path("docs/speed.md").read_text(encoding="utf-8"), Path("docs/images/speed.svg"))
