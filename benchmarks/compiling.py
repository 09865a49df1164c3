"""The default `nandnet compile` of two large circuits beside ABC, by the wall clock.

Both are whole commands, and nandnet's includes its proof, its file and its picture. Run it on an
idle machine: nandnet uses every core.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.abc_mapping import THOROUGH, map_to_nands
from benchmarks.measuring import circuits_folder, print_header, print_row

_TURNS = 2
"""The best counts. The first may fill numba's cache."""


def main() -> None:
    print_header("Circuit", "Checked", "Neurons", "nandnet, s", "ABC, s", "Ratio", texts=2)
    for name in ("multiplier", "mem_ctrl"):
        path, ours, theirs = circuits_folder() / "epfl" / f"{name}.aig", [], []
        command = [sys.executable, "-m", "nandnet", "compile", path, "--json"]
        for _ in range(_TURNS):
            with tempfile.TemporaryDirectory() as folder:
                start = time.perf_counter()
                done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
                middle = time.perf_counter()
                map_to_nands(path, THOROUGH, Path(folder) / "mapped.blif")
                ours.append(middle - start)
                theirs.append(time.perf_counter() - middle)
        report = json.loads(done.stdout)
        figures = (f"{each:.1f}" for each in (min(ours), min(theirs), min(ours) / min(theirs)))
        print_row(name, report["check"], report["neurons"], *figures)


if __name__ == "__main__":
    main()
