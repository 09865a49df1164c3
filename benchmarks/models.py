"""Trained networks, brought in: a binarised one beside onnxruntime, and a ReLU one proved."""

import csv
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from benchmarks.measuring import best_seconds, circuits_folder, cpu_seconds, print_header, print_row

import nandnet
import nandnet.frontend.models.onnx_session  # Imports are not part of either start-up.
import nandnet.runtime.native

VECTORS, PIXELS = 1_000_000, 784
_AT_ONCE = 1 << 16
_ONNX_BATCHES = (256, 1024, 4096)
_FLIPS = """
import "mnist.npz"
module flips(i[10], j[10]) -> (changed) {{
    changed = mnist({digit} ^ (1 << i)[783:0] ^ (1 << j)[783:0]) != mnist({digit})
}}
"""
_MODULAR_SUM = "module m(a[4], b[4]) -> (y[4]) { y = (a + b) % 13 }"


def main() -> None:
    folder = circuits_folder() / "bnn"
    with (folder / "digits.csv").open() as file:
        digits = [(int(row["pixels"], 16), int(row["label"])) for row in csv.DictReader(file)]
    _evaluation(folder / "mnist.onnx")
    print()
    print_header("Job", "Answer", "Seconds", texts=2)
    net = nandnet.load(folder / "mnist.onnx", levels=(-1, 1), argmax=True)
    with tempfile.TemporaryDirectory() as scratch:
        _job("the digits in Icarus", lambda: _icarus(net, digits, Path(scratch)))
        net.save(Path(scratch, "mnist.npz"))
        _job("one flip of the 19th digit", lambda: _flips(net, digits[18], scratch, j=1023))
        _job("two flips of the first digit", lambda: _flips(net, digits[0], scratch))
    for steps in (1000, 15):
        module = _trained(steps)
        _job(f"`(a + b) % 13`, after {steps:,} steps", lambda module=module: _verdict(module))


def _evaluation(path: Path) -> None:
    """onnxruntime gets float32 inputs ready made, at its best batch size, and finds no class."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    random = np.random.default_rng(0)
    bits = random.integers(0, 2, (_AT_ONCE, PIXELS), dtype=np.uint8)
    values = _as_levels(bits)

    def scores(values: np.ndarray, batch: int) -> list[np.ndarray]:
        starts = range(0, len(values), batch)
        return [session.run(None, {"pixels": values[k : k + batch]})[0] for k in starts]

    start = cpu_seconds()
    session = onnxruntime.InferenceSession(path, options)
    scores(values[:1], 1)
    their_start, start = cpu_seconds() - start, cpu_seconds()
    net = nandnet.load(path, levels=(-1, 1), argmax=True)
    net.evaluate(bits[:1])
    our_start = cpu_seconds() - start

    words = nandnet.pack_bits(bits)
    theirs = min(best_seconds(lambda n=n: scores(values, n)) for n in _ONNX_BATCHES)
    ours = best_seconds(lambda: net.evaluate(bits, threads=1))
    packed = best_seconds(lambda: net.evaluate_packed(words, threads=1))
    print_header("Evaluator", "Start-up, s", "Vectors a second", "Ratio")
    for name, start, seconds in [
        ("onnxruntime", their_start, theirs),
        ("`evaluate`", our_start, ours),
        ("`evaluate_packed`", our_start, packed),
    ]:
        print_row(
            name, f"{start:.2f}", round(_AT_ONCE / seconds / 1000) * 1000, f"{theirs / seconds:.1f}"
        )

    for _ in range(20):
        bits = random.integers(0, 2, (VECTORS // 20, PIXELS), dtype=np.uint8)
        expected = np.concatenate(scores(_as_levels(bits), 1024)).argmax(axis=1)
        assert np.array_equal(net.evaluate(bits) @ [1, 2, 4, 8], expected)
    print(f"\nThe classes agree on {VECTORS:,} random inputs.")


def _as_levels(bits: np.ndarray) -> np.ndarray:
    return bits.astype(np.float32) * 2 - 1


def _job(name: str, work: Callable[[], str]) -> None:
    start = cpu_seconds()
    answer = work()
    print_row(name, answer, f"{cpu_seconds() - start:.1f}")


def _icarus(net: nandnet.Network, digits: list[tuple[int, int]], folder: Path) -> str:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    import icarus

    net.export(folder / "mnist.v")
    words = icarus.simulate([folder / "mnist.v"], net, [{"pixels": each} for each, _ in digits])
    assert [int(word, 2) for (word,) in words] == [label for _, label in digits]
    return f"all {len(digits)} labels"


def _flips(net: nandnet.Network, digit: tuple[int, int], folder: str, **fixed: int) -> str:
    pixels, label = digit
    Path(folder, "flips.bool").write_text(_FLIPS.format(digit=hex(pixels)))
    answer = nandnet.solve(Path(folder, "flips.bool"), changed=1, **fixed)
    if isinstance(answer, nandnet.Impossible):
        return "none changes the class"
    i, j = answer.inputs.values()
    assert net(pixels=(pixels ^ 1 << i ^ 1 << j) % 2**PIXELS) != {"class": label}
    return f"pixel {i} changes the class"


def _trained(steps: int):
    import torch

    torch.manual_seed(0)
    torch.set_num_threads(1)
    module = torch.nn.Sequential(torch.nn.Linear(8, 128), torch.nn.ReLU(), torch.nn.Linear(128, 13))
    rows = torch.arange(256)
    bits, sums = (rows[:, None] >> torch.arange(8) & 1).float(), (rows % 16 + rows // 16) % 13
    optimiser = torch.optim.Adam(module.parameters(), lr=0.02)
    for _ in range(steps):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(bits), sums).backward()
        optimiser.step()
    module.is_right = torch.equal(module(bits).argmax(1), sums)
    return module


def _verdict(module) -> str:
    with warnings.catch_warnings(action="ignore", category=nandnet.GuaranteeWarning):
        net = nandnet.from_torch(module, inputs={"a": 4, "b": 4}, outputs="y", argmax=True)
    verdict = nandnet.verify(net, _MODULAR_SUM)
    assert bool(verdict) == module.is_right
    return "proved right" if verdict else "wrong at a = {a}, b = {b}".format(**verdict.inputs)


if __name__ == "__main__":
    main()
