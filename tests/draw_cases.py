"""Networks for the tests of pictures and of the page."""

import random

import nandnet
from given_weights import dense
from nandnet.ir import Builder, Port

SVG = "{http://www.w3.org/2000/svg}"
FULL_ADDER = "t = a ^ b\nsum = t ^ cin\ncout = a & b | t & cin"
AWKWARD_NAMES = [
    "</script>",
    '<img src="x">',
    "a:b",
    "&amp;",
    "x\\N\\",
    "\\a\\\\b\\\\\\c",
    "$data",
    "<b>",
    "温度 é",
]


def groups(root, kind):
    """An SVG's groups of one class, by their titles."""
    found = (group for group in root.iter(f"{SVG}g") if kind in group.get("class").split())
    return {group.findtext(f"{SVG}title"): group for group in found}


def signed_copy():
    """y = a on four signed bits."""
    builder = Builder("copy")
    builder.output(Port("y", 4, kind="signed"), builder.input(Port("a", 4, kind="signed")))
    return nandnet.Netlist.of(builder.finish())


def with_names(names):
    """The parity of inputs with these names, in a circuit and an output that are named as oddly."""
    builder = Builder("</title><script>document.title = 'ran'</script>")
    wires = [builder.input(Port(name))[0] for name in names]
    builder.name("<i>&lt;</i>", builder.nand(*wires[:2]))
    builder.output(Port("<!-- y"), [builder.parity(wires)])
    return nandnet.Netlist.of(builder.finish())


def random_netlist(seed, gates=40):
    rng, builder = random.Random(seed), Builder("random")
    wires = list(builder.input(Port("a", 5)))
    for number in range(gates):
        wires.append(builder.nand(rng.choice(wires[-12:]), rng.choice(wires)))
        if number % 7 == 0:
            builder.name(f"wire_{number}", wires[-1])
    builder.output(Port("y", 6), rng.choices(wires[-20:], k=6))
    return nandnet.Netlist.of(builder.finish())


def bump():
    """y0 = 3 σ(10 x0 - 2) - 3 σ(10 x0 - 6) + 0.5."""
    hidden, output = ([[10], [10]], [-2, -6]), ([[3, -3]], [0.5])
    return dense(hidden, output, activations=["sigmoid", "linear"], kind="real")
