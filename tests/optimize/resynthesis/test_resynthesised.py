from dataclasses import replace

import numpy as np
import pytest

import nandnet
from nandnet.api.loader import load_circuit
from nandnet.frontend import language
from nandnet.ir import Design, Options
from nandnet.ir.netlist import cone
from nandnet.logic.cells.cut_points import cut_at_wires
from nandnet.logic.cells.synthesis import synthesise
from nandnet.optimize.resynthesis import resynthesised
from random_netlists import by_gates, random_netlist

PRIMES = [n for n in range(2, 32) if all(n % d for d in range(2, n))]
SBOX = [12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2]  # Of the cipher PRESENT.


def pla(folder, inputs, lines):
    (path := folder / "f.pla").write_text(
        f".i {inputs}\n.o 1\n" + "".join(f"{each} 1\n" for each in lines)
    )
    return load_circuit(path)


def design_of(text):
    return language.parse(text, top=None, params={})


def smallest(design):
    return resynthesised(design, synthesise(design), Options(layout="skip"))[0]


@pytest.mark.parametrize("seed", range(8))
def test_every_netlist_equals_the_source_wherever_it_matters(seed):
    shape = {"inputs": (5, 20)[seed % 2], "outputs": 6, "gates": 40}
    source = replace(random_netlist(seed, **shape), care=random_netlist(seed + 99, **shape))
    found = resynthesised(
        Design.of(source), source, Options(layout=("skip", "layered")[seed % 3 == 0])
    )
    bits = np.random.default_rng(0).integers(2, size=(4096, source.source_count))
    assert len(found) > 1
    for netlist in found:
        assert not (
            (by_gates(netlist, bits) ^ by_gates(source, bits)) & by_gates(source.care, bits)
        ).any()


def test_minterms_a_pla_and_a_rom_of_one_function_are_as_small_as_each_other(tmp_path):
    rom = [int(n in PRIMES) for n in range(32)]
    designs = [
        design_of(f"F(a, b, c, d, e) = Σm{tuple(PRIMES)}"),
        pla(tmp_path, 5, [f"{n:05b}" for n in PRIMES]),
        design_of(f"const ROM = {rom}\nmodule m(x[5]) -> (F) {{ F = ROM[x] }}"),
    ]
    sizes = [smallest(design).gate_count for design in designs]
    assert max(sizes) <= 1.15 * min(sizes)


def test_a_k_map_is_free_to_use_its_dont_cares():
    """The textbook's answer is a + b, which is three NANDs."""
    five_or_more = "F(a, b, c, d) = Σm(4, 5, 6, 7, 8, 9) + d(10, 11, 12, 13, 14, 15)"
    assert nandnet.compile(five_or_more, layout="skip").neuron_count == 3


def test_copies_of_a_table_are_rebuilt_inside_a_wide_circuit_whatever_feeds_them():
    design = design_of(f"""
        const SBOX = {SBOX}
        module m(a[12], b[12]) -> (y[12]) {{
            wire s[12] = (a + b)[11:0] ^ 0x5a3
            y = concat(SBOX[s[3:0]], SBOX[s[7:4]], SBOX[s[11:8]]) ^ a
        }}""")
    written, rebuilt = synthesise(design), smallest(design)
    bits = np.random.default_rng(0).integers(2, size=(4096, 24))
    assert rebuilt.gate_count <= written.gate_count - 3
    assert (by_gates(rebuilt, bits) == by_gates(written, bits)).all()


def test_a_pla_too_wide_for_truth_tables_is_factored(tmp_path):
    """A 0 among ten inputs and a 0 among ten others: 100 products, or two wide NANDs and an AND."""
    one_of_ten = ["-" * k + "0" + "-" * (9 - k) for k in range(10)]
    netlist = smallest(pla(tmp_path, 20, [a + b for a in one_of_ten for b in one_of_ten]))
    bits = np.random.default_rng(0).random((4096, 20)) < 0.9
    assert netlist.gate_count <= 2 * (2 * 10 - 3) + 2
    assert (by_gates(netlist, bits)[:, 0] == ~bits[:, :10].all(1) & ~bits[:, 10:].all(1)).all()


def test_the_driver_of_a_kept_wire_is_not_rebuilt_from_what_reads_the_wire():
    design = design_of("module m(a, b, c) -> (y) { wire t = a ^ b ^ c; y = t ^ a ^ b ^ c }")
    opened = cut_at_wires(design, {"m.t"})
    for netlist in resynthesised(opened, synthesise(opened), Options(layout="skip", opt=2)):
        driver = cone(netlist.first_gate, netlist.operands, netlist.output_wires[-1:])
        kept_wire = netlist.first_gate - 1
        assert len(netlist.cut_points) == 1
        assert kept_wire not in netlist.operands[driver[netlist.first_gate :]]
