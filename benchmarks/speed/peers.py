"""Each way to run a circuit. Each gets its vectors in the form that suits it, at no charge."""

import ctypes
import resource
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from benchmarks.measuring import cpu_seconds
from benchmarks.speed import builds, tiles

import nandnet
from nandnet import pack_bits, unpack_bits

PATIENCE = 120
"""CPU seconds for the gcc that PyRTL calls."""
_PACKED_VECTORS = 1 << 20


@dataclass(frozen=True)
class Peer:
    name: str
    vectors: int
    start: Callable[[Path], Callable[[Any], Any]]
    """From the circuit's folder to a function that runs a batch."""
    encode: Callable[[np.ndarray], Any] = np.asarray
    """From packed words to what that function takes."""
    decode: Callable[[Any, int], np.ndarray] = lambda words, _width: words
    """From what it returns, and the number of output bits, to packed words."""
    build: Callable[[nandnet.Netlist, Path, bool], builds.Cost] | None = None


def _start_packed(folder):
    net = nandnet.load(folder / "layered.npz")
    out = np.empty((net.output_bits, _PACKED_VECTORS // 64), dtype=np.uint64)
    return lambda words: net.evaluate_packed(words, out=out, threads=1)


def _start_bytes(folder):
    net = nandnet.load(folder / "layered.npz")
    return lambda bits: net.evaluate(bits, threads=1)


def _start_c(folder):
    library = ctypes.CDLL(str(folder / "C" / "library.so"))
    outputs = tiles.empty(_output_bits(folder), _PACKED_VECTORS // 64)

    def run(inputs):
        library.run_tiles(inputs.ctypes, outputs.ctypes, ctypes.c_long(_PACKED_VECTORS))
        return outputs

    return run


def _start_verilator(folder):
    library = ctypes.CDLL(str(folder / "Verilator" / "library.so"))
    output_bytes = -(-_output_bits(folder) // 8)

    def run(rows):
        outputs = np.empty((len(rows), output_bytes), dtype=np.uint8)
        library.run(rows.ctypes, outputs.ctypes, *map(ctypes.c_long, (*rows.shape, output_bytes)))
        return outputs

    return run


def _start_pyrtl(folder):
    import pyrtl

    netlist = nandnet.load(folder / "skip.npz").to_netlist()
    x, y = pyrtl.Input(netlist.input_bits, "x"), pyrtl.Output(netlist.output_bits, "y")
    wires = [pyrtl.Const(0, 1), pyrtl.Const(1, 1), *x]
    for a, b in netlist.operands.tolist():
        wires.append(wires[a].nand(wires[b]))
    y <<= pyrtl.concat_list([wires[wire] for wire in netlist.output_wires])
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE + 1, PATIENCE + 1))
    try:
        simulation = pyrtl.CompiledSimulation(tracer=pyrtl.SimulationTrace([y]))
    except subprocess.CalledProcessError:
        if cpu_seconds() < PATIENCE:
            raise
        raise TimeoutError from None

    def run(numbers):
        # Given many steps at once, PyRTL 1.0.3's `run` traces wrong values after the first.
        for number in numbers:
            simulation.step({"x": number})
        return simulation.tracer.trace["y"][-len(numbers) :]

    return run


def _start_onnxruntime(folder):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "network.onnx", options)
    return lambda bits: session.run(None, {"inputs": bits})[0]


def _start_scipy(folder):
    """The layout without relays, in bytes: the least work that sparse products can do."""
    net = nandnet.load(folder / "skip.npz")
    layers = [(each.weights.astype(np.int8), each.biases.astype(np.int8)) for each in net.layers]

    def run(bits):
        units = np.empty((net.unit_count, len(bits)), dtype=np.int8)
        units[: net.input_bits] = bits.T
        for weights, biases in layers:
            neurons, known = weights.shape
            units[known : known + neurons] = weights @ units[:known] + biases[:, None] > 0
        return units[net.output_units].T

    return run


def _output_bits(folder):
    return int((folder / "output_bits").read_text())


def _bits(words):
    return np.ascontiguousarray(unpack_bits(words, 64 * words.shape[1]))


def _words(bits, _width):
    return pack_bits(bits.astype(np.uint8, copy=False))


def _words_of_tiles(array, _width):
    return tiles.to_rows(array)


def _byte_rows(words):
    return np.packbits(_bits(words), axis=1, bitorder="little")


def _words_of_byte_rows(rows, width):
    return pack_bits(np.unpackbits(rows, axis=1, count=width, bitorder="little"))


def _numbers(words):
    return [int.from_bytes(row.tobytes(), "little") for row in _byte_rows(words)]


def _words_of_numbers(numbers, width):
    return pack_bits(np.uint8([[number >> bit & 1 for bit in range(width)] for number in numbers]))


PACKED = Peer("nandnet, packed", _PACKED_VECTORS, _start_packed)
BYTES = Peer("nandnet, bytes", 256_000, _start_bytes, _bits, _words)
C = Peer("C", _PACKED_VECTORS, _start_c, tiles.of_rows, _words_of_tiles, builds.build_c)
VERILATOR = Peer(
    "Verilator", 16_384, _start_verilator, _byte_rows, _words_of_byte_rows, builds.build_verilator
)
PEERS = [
    PACKED,
    BYTES,
    C,
    VERILATOR,
    Peer("PyRTL", 4096, _start_pyrtl, _numbers, _words_of_numbers),
    Peer("onnxruntime", 256, _start_onnxruntime, lambda words: np.float32(_bits(words)), _words),
    Peer("SciPy", 1024, _start_scipy, _bits, _words),
]
