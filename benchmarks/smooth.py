"""Softening, training and approximation, for docs/measurements.md."""

from pathlib import Path

import numpy as np
from benchmarks.measuring import EXAMPLES, circuits_folder, cpu_seconds, print_header, print_row

import nandnet

NIELSEN = "0.2 + 0.4*x^2 + 0.3*x*sin(15*x) + 0.05*cos(50*x)"


def main() -> None:
    _softening([*sorted(EXAMPLES.glob("*.bool")), circuits_folder() / "epfl" / "adder.aig"])
    print()
    _training()
    print()
    _approximation()
    print()
    _surfaces()


def _softening(paths: list[Path]) -> None:
    random, gains, worst = np.random.default_rng(0), set(), 0.0
    for path in paths:
        step = nandnet.compile_file(path, opt=0, layout="skip")
        soft = step.to_sigmoid()
        bits = random.integers(0, 2, (64, step.source_count))
        blurred = bits + random.choice([-0.01, 0, 0.01], bits.shape)
        gaps = np.hstack(soft.activations(blurred)) - np.hstack(step.activations(bits))
        gains, worst = gains | {soft.gain}, max(worst, np.abs(gaps).max())
    print(f"Gains {sorted(gains)}; no neuron is further than {worst:.4f} from its bit.")


def _training() -> None:
    xor, full_adder = (nandnet.read(EXAMPLES / f"{name}.bool") for name in ("xor", "full_adder"))
    adder = nandnet.read(EXAMPLES / "adder.bool", params={"N": 4})
    print_header("Network", "Toward", "From", "Proved equal", "Mean time", texts=3)
    for names, source, target, seeds, start in (
        (("XOR", "XNOR", "its compiled weights"), xor, "y = ~(a ^ b)", 20, {}),
        (("XOR", "itself", "`--random`"), xor, xor, 20, {"random": True}),
        (("full adder", "itself", "`--random`"), full_adder, full_adder, 8, {"random": True}),
        (("4-bit adder", "itself", "`--disturb 0.2`"), adder, adder, 8, {"disturb": 0.2}),
        (("4-bit adder", "itself", "`--disturb 0.3`"), adder, adder, 8, {"disturb": 0.3}),
    ):
        net, began = nandnet.compile(source, sigmoid=True), cpu_seconds()
        results = [nandnet.train(net, target, seed=seed, **start) for seed in range(seeds)]
        seconds = (cpu_seconds() - began) / seeds
        proved = sum(bool(nandnet.verify(each.network.to_step(), target)) for each in results)
        print_row(*names, f"{proved} of {seeds}", f"{seconds:.1f}")


def _approximation() -> None:
    columns = ("E", "Neurons", "Time", "Neurons, fitted", "Time, fitted")
    print_header("Formula", "Range", *columns, texts=2)
    for formula, low, high in (
        (NIELSEN, 0, 1),
        ("sqrt(x)", 0, 1),
        ("abs(x)", -1, 1),
        ("exp(x)", 0, 10),
    ):
        for error in (0.01, 0.001):
            cells = []
            for fit in (False, True):
                began = cpu_seconds()
                result = nandnet.approximate(formula, (low, high), error=error, fit=fit)
                cells += [result.hidden, f"{cpu_seconds() - began:.1f}"]
                assert result.error <= error
            name = "Nielsen's" if formula == NIELSEN else f"`{formula}`"
            print_row(name, f"{low} to {high}", error, *cells)


def _surfaces() -> None:
    """The error is measured here, on points and by formulas of this file's own."""
    columns = ("Neurons", "Error", "Time")
    print_header("Formula", "Kind", *columns, *(f"{each}, fitted" for each in columns), texts=2)
    for formula, (low, high), function in (
        ("sin(3x) cos(2y)", (0, 1), lambda x, y: np.sin(3 * x) * np.cos(2 * y)),
        ("exp(-x^2 - y^2)", (-2, 2), lambda x, y: np.exp(-(x**2) - y**2)),
    ):
        x, y = np.random.default_rng(12345).uniform(low, high, (2, 200_000))
        for neurons in ("sigmoid", "relu"):
            cells = []
            for fit in (False, True):
                began, square = cpu_seconds(), [(low, high)] * 2
                result = nandnet.approximate(formula, square, error=0.02, fit=fit, neurons=neurons)
                seconds, error = cpu_seconds() - began, np.abs(result(x, y) - function(x, y)).max()
                cells += [result.hidden, f"{error:.4f}", f"{seconds:.1f}"]
            print_row(f"`{formula}`, {low} to {high}", neurons, *cells)


if __name__ == "__main__":
    main()
