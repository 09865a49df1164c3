"""The figures of universality.md."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import expit

import nandnet
from nandnet import Layer
from nandnet.support.figures import ERROR, NETWORK, save

IMAGES = Path("docs/images")
WIGGLE = "0.2 + 0.4*x^2 + 0.3*x*sin(15*x) + 0.05*cos(50*x)"
WAVE, SQUARE = "sin(3x) cos(2y)", [(0, 1), (0, 1)]


def side_by_side(count: int, height: float) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(8, height), layout="constrained")
    row = list(figure.subplots(1, count, sharex=True, sharey=True, squeeze=False).flat)
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, row


def losses() -> Figure:
    """The NAND perceptron's mean squared error, as its first weight moves."""
    nand = nandnet.compile("y = ~(a & b)")
    inputs, wanted = [[0, 0], [0, 1], [1, 0], [1, 1]], np.array([1.0, 1, 1, 0])
    weights = np.linspace(-5, 1, 601)
    soft = nand.to_sigmoid()
    cases = {"step": (nand, 1), "sigmoid, gain 5": (soft, 5), "sigmoid, gain 1": (soft, 1)}
    figure, row = side_by_side(3, 2.8)
    for axes, (title, (net, gain)) in zip(row, cases.items(), strict=True):
        edited = (Layer(gain * np.array([[w, -2]]), gain * np.array([3.0])) for w in weights)
        outputs = np.array([net.with_layers([each]).evaluate(inputs)[:, 0] for each in edited])
        axes.plot(weights, ((outputs - wanted) ** 2).mean(axis=1), color=NETWORK)
        axes.set(title=title, xlabel="the weight on a")
    row[0].set_ylabel("mean squared error")
    return figure


def one_bump() -> Figure:
    x = np.linspace(0, 1, 201)
    up, down = 0.8 * expit(60 * (x - 0.3)), -0.8 * expit(60 * (x - 0.6))
    curves = {"0.8 σ(60 (x − 0.3))": up, "−0.8 σ(60 (x − 0.6))": down, "their sum": up + down}
    figure, row = side_by_side(3, 2.3)
    for axes, (title, y) in zip(row, curves.items(), strict=True):
        axes.plot(x, y, color=NETWORK)
        axes.fill_between(x, y, color=NETWORK, alpha=0.12, linewidth=0)
        axes.set(title=title, xlabel="x")
    return figure


def error_against_neurons() -> Figure:
    figure, (axes,) = side_by_side(1, 3.6)
    few = [2, 4, 6, 8, 12, 16, 20, 24, 32]
    for label, counts, fit, colour, marker in (
        ("bumps", [*few, 48, 64, 128, 256], False, NETWORK, "o"),
        ("with --fit", few, True, ERROR, "s"),
    ):
        errors = [nandnet.approximate(WIGGLE, (0, 1), hidden=n, fit=fit).error for n in counts]
        axes.loglog(counts, errors, color=colour, marker=marker, markersize=4, label=label)
    ticks = [2**k for k in range(1, 9)]
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.set(xlabel="hidden neurons", ylabel="largest error")
    axes.legend(frameon=False)
    return figure


save(losses(), IMAGES / "step_and_sigmoid_loss.svg")
save(one_bump(), IMAGES / "one_bump.svg")
save(error_against_neurons(), IMAGES / "error_against_neurons.svg")
nandnet.approximate(WIGGLE, (0, 1), error=0.01).plot(IMAGES / "bumps.svg")
nandnet.approximate(WIGGLE, (0, 1), hidden=20, neurons="step").plot(IMAGES / "rectangles.svg")
nandnet.approximate("sin(x)", (0, 2 * np.pi), hidden=8, neurons="relu").plot(IMAGES / "pieces.svg")
nandnet.approximate(WAVE, SQUARE, hidden=60, neurons="step").plot(IMAGES / "towers.svg")
nandnet.approximate(WAVE, SQUARE, error=0.02, fit=True).plot(IMAGES / "surface.svg")

for name, text in {"and": "y = a & b", "xor": "y = a ^ b"}.items():
    gate = nandnet.compile(text, goal="flat")
    gate.draw(IMAGES / f"{name}_boundary.svg", view="boundary")
nandnet.train([2, 1], "y = a & b", rule="perceptron").plot(IMAGES / "mistakes.svg")
nandnet.train([2, 1], "y = a ^ b", rule="perceptron").plot(IMAGES / "cycle.svg")
ring = nandnet.train([2, 3, 1], "examples/ring.csv", rate=2)
ring.plot(IMAGES / "loss.svg")
ring.network.draw(IMAGES / "ring_boundary.svg", view="boundary")
