"""The plot of depth against size in universality.md: three ways to compute parity."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

import nandnet

WIDTHS = range(2, 17)


def parity(width: int, **options: object) -> nandnet.Network:
    return nandnet.compile_file("examples/parity.bool", params={"N": width}, **options)


def products(width: int) -> int:
    """Neighbouring rows differ in parity, so each true row is a product of its own."""
    return sum(row.bit_count() % 2 for row in range(2**width))


terms = [products(width) for width in WIDTHS]
gates = [parity(width, opt=0, layout="skip").to_netlist().gate_count for width in WIDTHS]
hidden = [parity(width, goal="flat").layer_sizes[0] for width in WIDTHS]
curves = [
    (terms, "#cf222e", "sum of products, one hidden layer\n$2^{n-1}$ AND gates"),
    (gates, "#57606a", "tree of NANDs, deeper as $n$ grows\n$4(n-1)$ gates"),
    (hidden, "#1f6feb", "threshold neurons, one hidden layer\n$n$ hidden neurons"),
]

figure = Figure(figsize=(8, 4), layout="constrained")
axes = figure.subplots()
for sizes, colour, label in curves:
    axes.plot(WIDTHS, sizes, "o-", color=colour, markersize=4)
    end = WIDTHS[-1], sizes[-1]
    axes.annotate(label, end, (10, 0), textcoords="offset points", va="center", color=colour)
axes.set(xlabel="n, the input bits of parity", ylabel="size", yscale="log", ylim=(1, 100_000))
axes.yaxis.set_major_formatter("{x:,.0f}")
axes.minorticks_off()
axes.grid(axis="y", color="#e6e8eb")
axes.spines[["top", "right"]].set_visible(False)
with mpl.rc_context({"svg.hashsalt": "depth"}):
    figure.savefig(Path("docs/images/depth.svg"), metadata={"Date": None})
