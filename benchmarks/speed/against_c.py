"""`python -m benchmarks.speed.against_c`: `evaluate_packed` beside bit-sliced C, on one thread.

The four ways take turns, so that a slow spell of the machine falls on all. It needs only gcc.
"""

import argparse
import ctypes
import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from benchmarks.measuring import print_header, print_row, random_words
from benchmarks.speed import builds, tiles
from benchmarks.speed.race import BUILD, CIRCUITS, source_of

import nandnet

_BATCHES = (1 << 20, 1 << 24)
_MOST_BYTES = 1 << 30
_LEAST_ROUNDS, _LEAST_SECONDS = 5, 4


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.speed.against_c", description=__doc__
    )
    parser.add_argument("--circuit", choices=CIRCUITS, default="c6288")
    parser.add_argument("--reuse", action="store_true", help="keep the last build of the C")
    options = parser.parse_args()
    print_table([options.circuit], options.reuse)


def print_table(names: list[str], reuse: bool) -> None:
    """Million vectors a second, and the first way's speed over the faster C's."""
    ways = "nandnet, `out=`", "nandnet, new array", "C, tiles", "C, rows"
    print_header("Circuit", "Vectors", *ways, "`out=` to the faster C")
    for name in names:
        netlist, folder = nandnet.read(source_of(name)), BUILD / name / "C"
        builds.build_c(netlist, folder, reuse)
        net = nandnet.compile(netlist, opt=0, layout="skip")
        for vectors in _BATCHES:
            if vectors * (net.input_bits + net.output_bits) // 8 <= _MOST_BYTES:
                seconds = _seconds(net, folder / "library.so", vectors)
                speeds = (f"{vectors / each / 1e6:,.0f}" for each in seconds)
                print_row(name, vectors, *speeds, f"{min(seconds[2:]) / seconds[0]:.2f}")


def _seconds(net: nandnet.Network, library: Path, vectors: int) -> list[float]:
    c, count = ctypes.CDLL(str(library)), ctypes.c_long(vectors)
    rows = random_words(net.input_bits, vectors)
    ours, c_rows = (np.zeros((net.output_bits, vectors // 64), np.uint64) for _ in range(2))
    tiled, c_tiles = tiles.of_rows(rows), tiles.of_rows(c_rows)
    seconds = _best_in_turn(
        lambda: net.evaluate_packed(rows, out=ours, threads=1),
        lambda: net.evaluate_packed(rows, threads=1),
        lambda: c.run_tiles(tiled.ctypes, c_tiles.ctypes, count),
        lambda: c.run_rows(rows.ctypes, c_rows.ctypes, count),
    )
    if not np.array_equal(ours, c_rows) or not np.array_equal(ours, tiles.to_rows(c_tiles)):
        raise SystemExit(f"the C disagrees with nandnet on {net.name}")
    return seconds


def _best_in_turn(*ways: Callable[[], object]) -> list[float]:
    best, rounds, end = [math.inf] * len(ways), 0, time.process_time() + _LEAST_SECONDS
    while rounds < _LEAST_ROUNDS or time.process_time() < end:
        rounds += 1
        for number, way in enumerate(ways):
            start = time.process_time()
            way()
            best[number] = min(best[number], time.process_time() - start)
    return best


if __name__ == "__main__":
    main()
