"""What the proof adds to a default compile, and how long `verify` takes on the saved network."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.measuring import (
    EXAMPLES,
    circuits_folder,
    cpu_seconds,
    in_fresh_process,
    print_header,
    print_row,
    timed_tasks,
)
from benchmarks.size import SUITE

import nandnet

_LARGE = (
    "epfl/multiplier.aig",
    "epfl/mem_ctrl.aig",
    "picorv32/picorv32.v",
    "bristol/aes_128.txt",
    "bristol/sha256.txt",
)
_TOPS = {"picorv32.v": "picorv32"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the circuits whose files begin so")
    parser.add_argument("--large", action="store_true", help="in place of the 16 small circuits")
    parser.add_argument("--neurons", default="nand")
    parser.add_argument("--verify", action="store_true", help="also time `verify`")
    arguments = parser.parse_args()
    folder = circuits_folder()
    large = [*(folder / file for file in _LARGE), EXAMPLES / "sha256.bool"]
    paths = large if arguments.large else [folder / file for file in SUITE]
    nandnet.compile_file(folder / "epfl/i2c.aig", neurons=arguments.neurons)  # Fills numba's cache.
    verified = ["`verify`", "Its time, s"] if arguments.verify else []
    print_header("Circuit", "`checked`", "Compile, s", "Its proof, s", *verified, texts=2)
    for path in paths:
        if path.name.startswith(tuple(arguments.names) or ""):
            cells = in_fresh_process(_measure, path, arguments.neurons, arguments.verify)
            print_row(path.name, *cells)


def _measure(path: Path, neurons: str, verify: bool) -> list[str]:
    with timed_tasks() as seconds:
        source = nandnet.read(path, top=_TOPS.get(path.name))
        net = nandnet.compile(source, neurons=neurons)
    cells = [net.check, f"{seconds['all']:.1f}", f"{seconds['proving the weights']:.1f}"]
    if not verify:
        return cells
    with tempfile.TemporaryDirectory() as folder:
        net.save(saved := Path(folder) / "network.npz")
        start = cpu_seconds()
        verdict = nandnet.verify(saved, source)
    return [*cells, type(verdict).__name__.lower(), f"{cpu_seconds() - start:.1f}"]


if __name__ == "__main__":
    main()
