import pytest

import nandnet
from nandnet.ir import DesignBuilder, Port
from nandnet.logic.cells.sums import add
from nandnet.logic.cells.synthesis import synthesise
from nandnet.support.errors import Location
from nandnet.support.ordering import Definition


def fed_back(scale, source):
    """s = a + scale * t, with t driven afterwards by `source(a, s)`."""
    builder = DesignBuilder("m")
    a, t = builder.input(Port("a", 4)), [builder.forward() for _ in range(4)]
    terms = [(1 << k, a[k]) for k in range(4)] + [(scale << k, t[k]) for k in range(4)]
    builder.output(Port("s", 4), s := add(builder, terms, 0, 4))
    for k, wire in enumerate(source(a, s)):
        builder.drive(t[k], wire, Definition(f"t[{k}]", lambda: Location("m", 3, text=" t =  s")))
        builder.name(f"t[{k}]", t[k])
    return builder.design()


def outputs(design):
    net = nandnet.compile(synthesise(design), opt=0)
    return [net(a=a)["s"] for a in range(16)]


def test_a_cell_stays_whole_when_its_inputs_are_driven_later():
    design = fed_back(2, lambda a, s: a)
    assert len(design.cells) == 1
    assert outputs(design) == [3 * a % 16 for a in range(16)]
    assert list(synthesise(design).names) == ["t[0]", "t[1]", "t[2]", "t[3]"]


def test_a_sum_may_read_its_own_lower_bits():
    assert outputs(fed_back(2, lambda a, s: s)) == [-a % 16 for a in range(16)]


def test_a_bit_that_reads_itself_through_a_sum_is_a_loop():
    with pytest.raises(nandnet.NandnetError) as caught:
        fed_back(1, lambda a, s: s)
    assert caught.value.message.split("\n") == [
        "`t[0]` depends on itself, in a combinational loop:",
        "  `t[0]` reads `t[0]` at m:3: t = s",
    ]
