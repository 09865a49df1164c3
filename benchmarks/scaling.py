"""The compiler's time, stage by stage and beside ABC's, and how long the commands take to start."""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.abc_mapping import QUICK, THOROUGH, map_to_nands
from benchmarks.measuring import (
    circuits_folder,
    cpu_seconds,
    in_fresh_process,
    peak_megabytes,
    print_header,
    print_row,
    timed_tasks,
)

import nandnet
from nandnet.support import progress

_STAGES = {
    "reading": "Read",
    "optimising": "Optimise",
    "choosing layers": "Lay out",
    "proving the weights": "Prove",
    "writing": "Save, draw",
}
_PRODUCT = "module product[N](a[N], b[N]) -> (p[2 * N]) { p = a * b }"
_WIDTHS = (101, 317)
"""Products of about 100,000 and 1,000,000 gates."""
_COMMANDS = [
    ("python", "-c", "import numpy, scipy.sparse"),
    ("nandnet", "run", "xor.npz", "a=1", "b=0"),
    ("nandnet", "table", "-e", "AB' + A'B"),
    ("nandnet", "compile", "-e", "s = a ^ b ^ c; k = a & b | c & (a ^ b)"),
]


def main() -> None:
    epfl = circuits_folder() / "epfl"
    nandnet.compile_file(epfl / "i2c.aig", opt=1)  # Fills numba's cache.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jobs = [
            *((epfl / f"{each}.aig", 2, "layered") for each in ("multiplier", "mem_ctrl")),
            (epfl / "hyp.aig", 0, "skip"),
            *((in_fresh_process(_product, width, folder), 1, "skip") for width in _WIDTHS),
        ]
        columns = ("NANDs", *_STAGES.values(), "In all", "Peak MB", "ABC")
        print_header("Circuit", "Options", *columns, texts=2)
        for path, opt, layout in jobs:
            ours = in_fresh_process(_compile, path, opt, layout, folder)
            start = cpu_seconds()
            map_to_nands(path, THOROUGH if opt == 2 else QUICK, folder / "mapped.blif")
            options = f"`-O{opt} --layout {layout}`"
            print_row(path.stem, options, *ours, f"{cpu_seconds() - start:.1f}")
        print()
        _start_up(folder)


def _product(width: int, folder: Path) -> Path:
    path = folder / f"product{width}.aig"
    nandnet.compile(_PRODUCT, params={"N": width}, opt=0, layout="skip").export(path)
    return path


def _compile(path: Path, opt: int, layout: str, folder: Path) -> list[object]:
    """What `nandnet compile` does. The stages are the tasks that it shows progress for."""
    with timed_tasks() as seconds:
        net = nandnet.compile_file(path, opt=opt, layout=layout)
        with progress.task("writing"):
            net.save(folder / "network.npz")
            net.draw(folder / "network.svg")
    megabytes = round(peak_megabytes())
    times = (f"{seconds[stage]:.1f}" for stage in (*_STAGES, "all"))
    return [nandnet.read(path).gate_count, *times, megabytes]


def _start_up(folder: Path) -> None:
    """The best of several turns, with Python's bytecode cached, as it is after `pip install`."""
    nandnet.compile("y = a ^ b").save(folder / "xor.npz")
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    seconds = dict.fromkeys(_COMMANDS, math.inf)
    for words in _COMMANDS * 12:
        command, start = [Path(sys.executable).with_name(words[0]), *words[1:]], time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        seconds[words] = min(seconds[words], time.perf_counter() - start)
    print_header("Command", "Seconds")
    for words, best in seconds.items():
        shown = subprocess.list2cmdline(words).replace("|", r"\|")
        print_row(f"`{shown}`", f"{best:.2f}")


if __name__ == "__main__":
    main()
