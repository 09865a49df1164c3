import hashlib

import pytest

import nandnet
from gate_by_gate import assert_computes, evaluate, port_names
from netlist_files import read, refusal


@pytest.fixture
def path(tmp_path):
    return tmp_path / "circuit.txt"


@pytest.mark.parametrize("count", [6, 7])
def test_every_kind_of_gate(path, count):
    gates = "2 1 0 2 4 XOR\n1 1 4 5 INV\n1 1 1 6 EQ\n1 1 3 7 EQW\n4 2 0 1 2 3 8 9 MAND\n"
    netlist = read(path, f"{count} 11\n2 2 2 \n4 2 2 2 1\n\n2 1 4 9 10 AND\n{gates}")
    assert (
        port_names(netlist.inputs + netlist.outputs) == "in0[2] in1[2] out0[2] out1[2] out2[2] out3"
    )
    assert_computes(
        netlist, lambda a, b: [2 - (a ^ b) % 2, 1 | b & 2, a & b, (a ^ b) & (a & b) >> 1 & 1]
    )
    assert not netlist.names


def test_the_older_format_has_one_line_of_widths(path):
    netlist = read(path, "2 6\n2 2 1\n\n2 1 0 3 4 AND\n2 1 4 1 5 XOR\n")
    assert_computes(netlist, lambda in0, in1: (in0 & in1 >> 1 ^ in0 >> 1) & 1)


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("2 3\n2 1 1\n1 1\n2 1 0 1 2 AND", "promises 2 gates, and the file has 1", 1),
        ("0 3\n2 1 1\n1 1\n2 1 0 1 2 AND", "promises 0 gates, and the file has 1", 1),
        ("1 3\n2 1 1\n1 1\n2 1 0 1 2 NOR", "unknown gate `NOR`", 4),
        ("1 3\n2 1 1\n1 1\n2 1 0 1 AND", "expected a gate", 4),
        ("1 3\n2 1 1\n1 1\n2 1 0 1 2 INV", "expected a gate", 4),
        ("1 3\n2 1 1\n1 1\n2 1 0 x 2 AND", "expected a gate", 4),
        ("1 3\n2 1 1\n1 1\n2 1 0 7 2 AND", "nothing drives the wire `7`", 4),
        ("1 3\n2 1 1\n1 1\n2 1 0 1 3 AND", "wire 3 is out of range", 4),
        ("1 4\n2 1 1\n1 1\n2 1 0 1 2 AND", "nothing drives the wire `3`", 3),
        ("1 3\n1 1 1\n1 1\n2 1 0 1 2 AND", "the number of inputs", 2),
        ("1 99999999999\n1 9999999999\n1 1", "the limit", 2),
        ("y = a & b", "nor Bristol Fashion", 1),
    ],
)
def test_errors_give_the_cause_and_line(path, text, cause, line):
    error = refusal(path, text)
    assert cause in error.message
    assert error.location.line == line


def test_aes_gives_the_answer_in_its_standard(circuits, cli):
    key, block = "000102030405060708090a0b0c0d0e0f", "00112233445566778899aabbccddeeff"
    source = circuits / "bristol/aes_128.txt"
    done = cli("run", source, "-O0", "--layout", "skip", f"in0=0x{key}", f"in1=0x{block}")
    assert done.out == f"out0={0x69C4E0D86A7B0430D8CDB78070B4C55A}\n"


def test_sha256_gives_the_digest_of_hashlib(circuits):
    block = b"abc\x80".ljust(56, b"\0") + (24).to_bytes(8)
    start = 0x6A09E667_BB67AE85_3C6EF372_A54FF53A_510E527F_9B05688C_1F83D9AB_5BE0CD19
    netlist = nandnet.read([circuits / "bristol/sha256.txt"])
    digest = evaluate(netlist, in0=int.from_bytes(block), in1=start)["out0"]
    assert digest.to_bytes(32) == hashlib.sha256(b"abc").digest()
