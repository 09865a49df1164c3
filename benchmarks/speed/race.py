"""Every peer on one circuit, with the same vectors, and a check that all give the same bits."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from benchmarks.measuring import (
    best_seconds,
    circuits_folder,
    cpu_seconds,
    in_fresh_process,
    peak_megabytes,
    random_words,
)
from benchmarks.speed.builds import Cost
from benchmarks.speed.peers import PEERS

import nandnet

CIRCUITS = {"c6288": "iscas85", "multiplier": "epfl", "mem_ctrl": "epfl"}
BUILD = Path(__file__).parents[2] / "build" / "speed"


@dataclass(frozen=True)
class Result:
    vectors_a_second: float
    first_seconds: float
    """Building, loading and the first batch."""
    megabytes: float


def source_of(name: str) -> Path:
    return circuits_folder() / CIRCUITS[name] / f"{name}.aig"


def race(name: str, reuse: bool) -> dict[str, Result]:
    """A peer that runs out of patience has no result."""
    source, folder = source_of(name), BUILD / name
    # gcc's code is twice as fast with the gates in the source's order as in the layers' order.
    net, netlist = _prepare(source, folder), nandnet.read(source)
    results = {}
    for peer in PEERS:
        print(f"{name}: {peer.name}", file=sys.stderr)
        built = peer.build(netlist, folder / peer.name, reuse) if peer.build else Cost()
        widths = net.input_bits, net.output_bits
        if not (measured := in_fresh_process(_measure, peer.name, folder, *widths, built)):
            continue
        results[peer.name], digest = measured
        if digest != _digest(net.evaluate_packed(random_words(net.input_bits, peer.vectors))):
            raise SystemExit(f"{peer.name} disagrees with nandnet on {name}")
    return results


def _prepare(source: Path, folder: Path) -> nandnet.Network:
    """Write the files that the peers start from."""
    folder.mkdir(parents=True, exist_ok=True)
    layered, skip = (nandnet.compile_file(source, opt=0, layout=x) for x in ("layered", "skip"))
    layered.save(folder / "layered.npz")
    skip.save(folder / "skip.npz")
    skip.export(folder / "network.onnx")
    (folder / "output_bits").write_text(str(skip.output_bits))
    return skip


def _measure(
    name: str, folder: Path, input_bits: int, output_bits: int, built: Cost
) -> tuple[Result, str] | None:
    (peer,) = (peer for peer in PEERS if peer.name == name)
    inputs = peer.encode(random_words(input_bits, peer.vectors))
    start = cpu_seconds()
    try:
        run = peer.start(folder)
    except TimeoutError:
        return None
    run(inputs)
    first_seconds = cpu_seconds() - start
    result = Result(
        vectors_a_second=peer.vectors / best_seconds(lambda: run(inputs)),
        first_seconds=built.seconds + first_seconds,
        megabytes=max(built.megabytes, peak_megabytes()),
    )
    return result, _digest(peer.decode(run(inputs), output_bits))


def _digest(words: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(words)).hexdigest()
