import numpy as np
import pytest

import nandnet
from nandnet.ir import Builder, Interface, Port, cone
from nandnet.optimize.redundancy import regrouped, swept
from random_netlists import all_inputs, by_gates, random_netlist

INPUTS = [f"x{i}" for i in range(24)]


@pytest.mark.parametrize("steps", [0, 3_000, 1_000_000])
def test_a_sweep_keeps_the_function_however_soon_it_stops(steps):
    for seed in range(20):
        netlist = random_netlist(seed, inputs=2 + seed % 7, outputs=20, gates=3 + 5 * seed)
        result, bits = swept(netlist, steps), all_inputs(netlist.input_bits)
        assert np.array_equal(by_gates(result, bits), by_gates(netlist, bits))
        assert np.array_equal(
            by_gates(swept(netlist, steps, any_depth=True), bits), by_gates(netlist, bits)
        )


def test_equal_logic_that_no_window_can_hold_is_built_once():
    forwards, backwards = (" & ".join(f"({x} | s)" for x in xs) for xs in (INPUTS, INPUTS[::-1]))
    twice = nandnet.parse(f"y = ({forwards}) ^ ({backwards}) ^ s")
    assert swept(twice, 1_000_000).gate_count == 0


def test_no_gate_is_merged_into_one_that_reads_the_kept_wire_that_it_drives():
    builder = Builder("kept")
    (a, b, c), (kept,) = builder.input(Port("x", 3)), builder.cut(("kept",))
    seems_to_read_it = builder.and_(builder.mux(kept, a, builder.and_(a, b)), b)
    deeper = builder.and_(builder.xor(builder.xor(a, c), c), b)
    builder.output(Port("y"), [seems_to_read_it])
    builder.sinks_like(Interface(name="none", inputs=(), outputs=()), [deeper])
    result = swept(builder.finish(), 1_000_000)
    is_needed = cone(result.first_gate, result.operands, result.output_wires[-1:])
    assert kept not in result.operands[is_needed[result.first_gate :]]


def test_wide_ands_share_the_operands_that_they_have_in_common():
    text = f"y = {' & '.join(INPUTS)} & p; z = q & {' & '.join(INPUTS[::-1])}"
    assert regrouped(nandnet.parse(text)).gate_count == 2 * (len(INPUTS) - 1 + 2)


def test_regrouping_keeps_the_function():
    rows = np.random.default_rng(0).choice(["x{}", "x{}", "x{}", "~x{}", "1"], (30, 10))
    products = [" & ".join(each.format(i) for i, each in enumerate(row)) for row in rows]
    netlist = nandnet.parse(
        f"y = {' | '.join(products[:20])}; z = {' ^ '.join(f'({x})' for x in products[15:])}"
    )
    result, bits = regrouped(netlist), all_inputs(10)
    assert np.array_equal(by_gates(result, bits), by_gates(netlist, bits))
    assert result.gate_count < netlist.gate_count


def test_the_bits_of_a_counter_that_cannot_be_set_yet_cost_nothing(tmp_path):
    (path := tmp_path / "ones.v").write_text(
        """module ones(input [19:0] a, output reg [31:0] n);
          always @* begin n = 0; for (int i = 0; i < 20; i++) if (a[i]) n = n + 1; end
        endmodule"""
    )
    net = nandnet.compile_file(path, layout="skip")
    half_adders = sum(count.bit_length() for count in range(20))
    assert net.neuron_count <= 5 * half_adders
    assert net(a=0xF0F0F) == {"n": 12}
