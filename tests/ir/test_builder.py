import pytest

import nandnet
from nandnet.ir import FALSE, TRUE, Builder, Port


@pytest.mark.parametrize(
    ("text", "gates"),
    [
        ("y = a nand b", 1),
        ("y = a ^ b", 4),
        ("s = a ^ b; c = a & b", 5),
        ("s = a ^ b ^ c; k = a & b | c & (a ^ b)", 9),
        ("y = s ? a : b", 4),
        ("y = (a & b) | (b & a)", 2),
        ("y = ~~a & 1 | 0", 0),
    ],
)
def test_gates_take_their_known_small_forms(text, gates):
    assert nandnet.parse(text).gate_count == gates


@pytest.mark.parametrize("gate", ["nand", "and_", "or_", "xor"])
def test_constants_fold(gate):
    builder = Builder("t")
    rule = {"nand": (1, 1, 1, 0), "and_": (0, 0, 0, 1), "or_": (0, 1, 1, 1), "xor": (0, 1, 1, 0)}
    results = [getattr(builder, gate)(a, b) for a in (FALSE, TRUE) for b in (FALSE, TRUE)]
    assert tuple(results) == rule[gate]


def test_a_netlist_prints_as_its_gates():
    builder = Builder("t")
    a, b = builder.input(Port("x", 2))
    builder.output(Port("y"), [builder.and_(a, b)])
    assert str(builder.finish()) == "n0 = nand(x[0], x[1])\nn1 = nand(n0, n0)\ny = n1"


def test_the_limit_on_gates_holds(monkeypatch):
    monkeypatch.setattr("nandnet.ir.builder.MAX_GATES", 100)
    builder = Builder("t")
    wires = builder.input(Port("x", 50))
    with pytest.raises(nandnet.NandnetError, match="more than 100 gates"):
        builder.parity(wires)
