"""The default `nandnet compile` of two large circuits beside ABC, by the wall clock, and
the CPU seconds of the first compiles after installing.

Both are whole commands, and nandnet's includes its proof, its file and its picture. Run it on an
idle machine: nandnet uses every core.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from benchmarks.abc_mapping import THOROUGH, map_to_nands
from benchmarks.measuring import EXAMPLES, circuits_folder, cpu_seconds, print_header, print_row

_TURNS = 2
"""The best counts. The first may fill numba's cache."""


def main() -> None:
    _print_first_waits()
    print()
    _print_beside_abc()


def _print_first_waits() -> None:
    """numba's cache starts empty, and keeps what each row adds to it."""
    print_header("`nandnet compile`", "The first time, s", "Again, s")
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {"NUMBA_CACHE_DIR": folder}
        for flags in ([], ["--neurons", "threshold"]):
            command = [sys.executable, "-m", "nandnet", "compile", EXAMPLES / "alu.bool", *flags]
            times = [cpu_seconds()]
            for _ in range(2):
                subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
                times.append(cpu_seconds())
            seconds = (f"{end - start:.1f}" for start, end in pairwise(times))
            print_row(f"`{' '.join(['alu.bool', *flags])}`", *seconds)


def _print_beside_abc() -> None:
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
