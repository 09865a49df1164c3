"""Trained networks, brought in: their speed beside onnxruntime's, and what is proved of them.

Arguments choose among the models: mnist, transformer, binarised and gates.
"""

import csv
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import torch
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
_COMPARED, _TIMED, _PRIME = 100_000, 1024, 113
_PAIRS = torch.cartesian_prod(torch.arange(_PRIME), torch.arange(_PRIME))
_MODULAR_SUM = "module m(a[4], b[4]) -> (y[4]) { y = (a + b) % 13 }"


def main() -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    warnings.simplefilter("ignore", nandnet.GuaranteeWarning)
    torch.set_num_threads(1)
    names = sys.argv[1:] or ["mnist", *_MODULES]
    if "mnist" in names:
        _mnist()
        print()
    speeds = "onnxruntime", "`evaluate`", "Ratio"
    print_header("Model", "Way in", "Reading, s", "Inputs", "Wrong", "Exact", *speeds, texts=2)
    with tempfile.TemporaryDirectory() as scratch:
        modules = {name: _from_pytorch(name, Path(scratch)) for name in _MODULES if name in names}
    if transformer := modules.get("transformer"):
        print()
        print_header("Job", "Answer", "Seconds", texts=2)
        _job(f"the transformer against `(a + b) % {_PRIME}`", lambda: _modular(transformer))


def _mnist() -> None:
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
    torch.manual_seed(0)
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
    net = nandnet.from_torch(module, inputs={"a": 4, "b": 4}, outputs="y", argmax=True)
    verdict = nandnet.verify(net, _MODULAR_SUM)
    assert bool(verdict) == module.is_right
    return "proved right" if verdict else "wrong at a = {a}, b = {b}".format(**verdict.inputs)


def _from_pytorch(name: str, folder: Path) -> torch.nn.Module:
    """One model by three ways in. PyTorch gives the classes that all must give."""
    from trained_modules import exported

    torch.manual_seed(0)
    module, inputs, bits, options = _MODULES[name]()
    with torch.no_grad():
        expected = torch.cat([module(part).argmax(1) for part in inputs.split(64)]).numpy()
    assert len(set(expected)) > 5
    paths = [exported(module, inputs[:2], folder / f"{x}.onnx", dynamo=x) for x in (False, True)]
    theirs = max(_onnxruntime_speed(path, inputs[:_TIMED].numpy()) for path in paths)
    ways = {
        "`from_torch`": partial(nandnet.from_torch, module, shape=inputs.shape[1:]),
        "`dynamo=False`": partial(nandnet.load, paths[0]),
        "`dynamo=True`": partial(nandnet.load, paths[1]),
    }
    for way, read in ways.items():
        start = cpu_seconds()
        net = read(argmax=True, **options)
        reading, run = cpu_seconds() - start, partial(net.evaluate, bits.numpy(), threads=1)
        wrong = int((run() @ 2 ** np.arange(net.output_bits) != expected).sum())
        ours, exact = len(bits) / best_seconds(run), "yes" if net.original.is_exact else "no"
        speeds = int(round(theirs, -2)), int(round(ours, -3)), f"{ours / theirs:.1f}"
        print_row(name, way, f"{reading:.1f}", len(bits), wrong, exact, *speeds)
        assert not wrong
    return module


def _transformer():
    """The module, its inputs, the same as bits, and the options to read it with."""
    from trained_modules import Transformer

    module = Transformer(_PRIME, width=64)
    optimiser = torch.optim.AdamW(module.parameters(), lr=0.005)
    for _ in range(1000):
        batch = _PAIRS[torch.randint(len(_PAIRS), (256,))]
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(batch), batch.sum(1) % _PRIME).backward()
        optimiser.step()
    bits = (_PAIRS[:, :, None] >> torch.arange(7) & 1).flatten(1).byte()
    return module.eval(), _PAIRS, bits, {"tokens": _PRIME}


def _binarised():
    from trained_modules import binarised_convolutions, with_statistics

    bits = torch.randint(2, (_COMPARED, PIXELS), dtype=torch.uint8)
    images = (2.0 * bits - 1).view(-1, 1, 28, 28)
    module = with_statistics(binarised_convolutions(28, 16, 128, 10), images[:256])
    return module, images, bits, {"levels": (-1, 1)}


def _gates():
    from trained_modules import logic_gates

    bits = torch.randint(2, (_COMPARED, PIXELS), dtype=torch.uint8)
    return logic_gates(PIXELS, 8000, 6, 10), bits.float(), bits, {}


_MODULES = {"transformer": _transformer, "binarised": _binarised, "gates": _gates}


def _modular(module) -> str:
    net = nandnet.from_torch(module, tokens=_PRIME, inputs=["a", "b"], outputs="y", argmax=True)
    verdict = nandnet.verify(net, f"module m(a[7], b[7]) -> (y[7]) {{ y = (a + b) % {_PRIME} }}")
    wrong = _PAIRS[module(_PAIRS).argmax(1) != _PAIRS.sum(1) % _PRIME].tolist()
    assert [*verdict.inputs.values()] in wrong if wrong else verdict
    if verdict:
        return "proved right"
    return "wrong at a = {a}, b = {b}".format(**verdict.inputs) + f", one of {len(wrong):,} pairs"


def _onnxruntime_speed(path: Path, values: np.ndarray) -> float:
    """Inputs a second on one thread, with every optimisation, at the best batch size."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = onnxruntime.InferenceSession(path, options)
    calls = {n: partial(session.run, None, {"x": values[:n]}) for n in (1, 4, 16, 64, 256, _TIMED)}
    return max(batch / best_seconds(call) for batch, call in calls.items())


if __name__ == "__main__":
    main()
