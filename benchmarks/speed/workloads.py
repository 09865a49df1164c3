"""Whole jobs through the public calls. Each checks its answers, and returns its figures."""

import hashlib
import time
from pathlib import Path

import numpy as np
from benchmarks.measuring import EXAMPLES, best_seconds, random_words

import nandnet
from nandnet import pack_bits

Figures = dict[str, str]


def two_threads(folder: Path) -> str:
    net = nandnet.load(folder / "skip.npz")
    words = random_words(net.input_bits, 2**30 // net.input_bits // 6400 * 6400)
    assert np.array_equal(*(net.evaluate_packed(words, threads=count) for count in (1, 2)))
    seconds: dict[int, list[float]] = {1: [], 2: []}
    for count in (1, 2) * 30:  # In turn, so that a slow spell of the machine falls on both.
        start = time.perf_counter()
        net.evaluate_packed(words, threads=count)
        seconds[count].append(time.perf_counter() - start)
    one, two = map(min, seconds.values())
    return f"{one / two:.1f} times one thread"


def sha256() -> Figures:
    net = nandnet.compile_file(EXAMPLES / "sha256.bool", opt=0, layout="skip")
    messages = [b"%08d" % number for number in range(128_000)]
    padding = b"\x80" + bytes(47) + (64).to_bytes(8, "big")
    blocks = [int.from_bytes(message + padding, "big") for message in messages]
    digests = [int.from_bytes(hashlib.sha256(message).digest(), "big") for message in messages]
    assert net(block=blocks)["digest"].tolist() == digests
    bits = np.uint8([list(block.to_bytes(64, "little")) for block in blocks])
    bits = np.unpackbits(bits, axis=1, bitorder="little")
    words = pack_bits(bits)
    ways = {
        "packed": lambda: net.evaluate_packed(words, threads=1),
        "bytes": lambda: net.evaluate(bits, threads=1),
        "Python ints": lambda: net(block=blocks),
    }
    return {
        f"SHA-256, {name}": f"{len(blocks) / best_seconds(run) / 1e6:.2f} million blocks a second"
        for name, run in ways.items()
    }


def clocked(circuits: Path) -> Figures:
    sources = {"iscas89/s38417.bench": None, "picorv32/picorv32.v": "picorv32"}
    figures = {}
    for file, top in sources.items():
        net = nandnet.compile_file(circuits / file, top=top, opt=0, layout="skip")
        figures |= {f"{Path(file).stem}, {job}": speed for job, speed in _cycles(net).items()}
    return figures


def _cycles(net: nandnet.Network) -> Figures:
    random = np.random.default_rng(0)
    single = random.integers(0, 2, (20_000, 1, net.input_bits), dtype=np.uint8)
    batch = random.integers(0, 2, (100, 4096, net.input_bits), dtype=np.uint8)
    batch[:, :1] = single[:100]
    expected = _by_the_forward_pass(net, single[:100])
    assert np.array_equal(net.simulate(single)[:100], expected)
    assert np.array_equal(net.simulate(batch)[:, :1], expected)

    stepper, inputs = net.stepper(), {port.name: 1 for port in net.inputs}
    steps = 1000 / best_seconds(lambda: [stepper.step(inputs) for _ in range(1000)])
    cycles = len(single) / best_seconds(lambda: net.simulate(single, threads=1))
    gates = 100 * 4096 * net.neuron_count / best_seconds(lambda: net.simulate(batch, threads=1))
    return {
        "`step`": f"{round(steps, -3):,.0f} cycles a second",
        "`simulate`, one run": f"{round(cycles, -3):,.0f} cycles a second",
        "`simulate`, 4,096 runs": f"{gates / 1e9:.0f} billion gates a second",
    }


def _by_the_forward_pass(net: nandnet.Network, inputs: np.ndarray) -> np.ndarray:
    state, outputs = np.uint8([net.initial_state]), []
    for bits in inputs:
        sources = np.hstack([bits, state])
        sinks = np.hstack([sources, *net.activations(sources)])[:, net.output_units]
        outputs.append(sinks[:, : net.output_bits])
        state = sinks[:, net.output_bits :]
    return np.array(outputs)
