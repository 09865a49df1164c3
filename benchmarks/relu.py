"""ReLU networks, for docs/measurements.md. Each is checked from its weights.

python -m benchmarks.relu            both tables
python -m benchmarks.relu aes        AES-128, run by PyTorch and onnxruntime
python -m benchmarks.relu suite      the public circuits, beside threshold networks
"""

import argparse
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from benchmarks.measuring import EXAMPLES, circuits_folder, cpu_seconds, print_header, print_row
from benchmarks.size import SUITE

import nandnet

# FIPS 197, appendix C.1, whose key is the example's.
_PLAIN, _CIPHER = 0x00112233445566778899AABBCCDDEEFF, 0x69C4E0D86A7B0430D8CDB78070B4C55A


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table", nargs="?", choices=["aes", "suite"])
    table = parser.parse_args().table
    if table != "suite":
        _print_aes()
    if table != "aes":
        _print_suite()


def _print_aes() -> None:
    print_header("Goal", "Hidden", "Layers", "Weights", "Largest", "Seconds", "Proved")
    for goal in ("size", "depth"):
        net, seconds = _compile(EXAMPLES / "aes.bool", neurons="relu", goal=goal)
        _check_aes(net)
        weights = net.weights.nnz, int(abs(net.weights.data).max())
        print_row(goal, _hidden(net), len(net.layers), *weights, seconds, _proved(net))
    print()


def _check_aes(net: nandnet.Network) -> None:
    """The standard's vector, and random ones as the gates of the source encrypt them."""
    import onnxruntime
    import torch

    rows = np.random.default_rng(0).integers(2, size=(16, 128))
    rows[0] = [_PLAIN >> bit & 1 for bit in range(128)]
    expected = nandnet.compile_file(EXAMPLES / "aes.bool", opt=0, layout="skip").evaluate(rows)
    expected[0] = [_CIPHER >> bit & 1 for bit in range(128)]
    model, results = net.to_torch(), {}
    with torch.no_grad(), tempfile.TemporaryDirectory() as folder:
        for dtype in (torch.float32, torch.float16):
            results[dtype] = model.to(dtype)(torch.tensor(rows, dtype=dtype)).numpy()
        net.export(path := Path(folder, "aes.onnx"))
        session = onnxruntime.InferenceSession(path)
        [results["onnxruntime"]] = session.run(None, {"inputs": rows.astype(np.float32)})
    for runner, result in results.items():
        if not np.array_equal(result, expected):
            raise SystemExit(f"AES gives a wrong cipher text in {runner}")


def _print_suite() -> None:
    print_header("Circuit", "Threshold", "ReLU", "Layers", "Ratio", "Proved")
    ratios = []
    for name in SUITE:
        steps, _ = _compile(path := circuits_folder() / name, neurons="threshold")
        net, _ = _compile(path, neurons="relu")
        ratios.append(_hidden(net) / steps.neuron_count)
        sizes = steps.neuron_count, _hidden(net), len(net.layers)
        print_row(path.stem, *sizes, f"{ratios[-1]:.2f}", _proved(net))
    print_row("geometric mean", "", "", "", f"{geometric_mean(ratios):.2f}", "")


def _compile(path: Path, **options: object) -> tuple[nandnet.Network, str]:
    """The network, and the CPU seconds that it took."""
    start = cpu_seconds()
    net = nandnet.compile_file(path, **options)
    return net, f"{cpu_seconds() - start:.1f}"


def _proved(net: nandnet.Network) -> str:
    return "yes" if net.check.startswith("proved") else "no"


def _hidden(net: nandnet.Network) -> int:
    return int(net.layer_sizes[:-1].sum())


if __name__ == "__main__":
    main()
