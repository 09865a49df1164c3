import hashlib
import math
import random

import numpy as np
import pytest

import nandnet
from gate_by_gate import evaluate, every_input, trace
from nandnet.ir import forward

SEGMENTS = (
    "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg abcdfg abcefg cdefg adef bcdeg adefg aefg"
)


def alu(a, b, op):
    y = [a + b, a - b, a & b, a ^ b][op] % 256
    return {"y": y, "zero": y == 0}


def life(alive, neighbours):
    return {"lives": neighbours.bit_count() in ((2, 3) if alive else (3,))}


COMBINATIONAL = {
    "xor": lambda a, b: {"y": a != b},
    "half_adder": lambda a, b: {"sum": (a + b) % 2, "carry": (a + b) // 2},
    "full_adder": lambda a, b, cin: {"sum": (a + b + cin) % 2, "carry": (a + b + cin) // 2},
    "multiplexer": lambda select, a, b: {"y": [a, b][select]},
    "majority": lambda A, B, C: {"M": A + B + C >= 2},
    "seven_segment": lambda digit: {s: s in SEGMENTS.split()[digit] for s in "abcdefg"},
    "adder": lambda a, b: {"sum": a + b},
    "multiplier": lambda a, b: {"product": a * b},
    "alu": alu,
    "parity": lambda bits: {"odd": bits.bit_count() % 2},
    "life": life,
    "perceptron": lambda x1, x2, w1, w2, bias: {"fires": w1 * x1 + w2 * x2 + bias > 0},
}


def some_inputs(net):
    if net.input_bits <= 10:
        return list(every_input(net))
    chance = random.Random(0)
    corners = [{p.name: p.value_of(fill) for p in net.inputs} for fill in (0, 1, -1)]
    return corners + [
        {p.name: chance.randint(p.lowest, p.highest) for p in net.inputs} for _ in range(300)
    ]


def assert_matches(net, model):
    rows = some_inputs(net)
    results = net({port.name: np.array([row[port.name] for row in rows]) for port in net.inputs})
    for number, row in enumerate(rows):
        assert {name: column[number] for name, column in results.items()} == model(**row), row


def test_every_example_is_tested_here(examples):
    clocked_or_large = {"aes", "sha256", "counter", "traffic_light", "cpu"}
    assert {path.stem for path in examples.glob("*.bool")} == {*COMBINATIONAL, *clocked_or_large}


@pytest.mark.parametrize("name", COMBINATIONAL)
def test_an_example_matches_python(name, examples):
    assert_matches(nandnet.compile_file(examples / f"{name}.bool", opt=0), COMBINATIONAL[name])


@pytest.mark.parametrize("name", ["adder", "multiplier", "parity"])
@pytest.mark.parametrize("width", [1, 2, 13])
def test_an_example_works_at_other_widths(name, width, examples):
    net = nandnet.compile_file(examples / f"{name}.bool", params={"N": width}, opt=0, layout="skip")
    assert net.inputs[0].width == width
    assert_matches(net, COMBINATIONAL[name])


@pytest.mark.parametrize(
    ("name", "gates"), [("xor", 4), ("half_adder", 5), ("full_adder", 9), ("multiplexer", 4)]
)
def test_the_textbook_circuits_have_their_known_sizes(name, gates, examples):
    assert nandnet.read(examples / f"{name}.bool").gate_count == gates


@pytest.mark.slow
def test_sha256_matches_hashlib(examples):
    net = nandnet.compile_file(examples / "sha256.bool", opt=0, layout="skip")
    for message in (b"", b"abc", bytes(range(200, 255))):
        block = (message + b"\x80").ljust(56, b"\0") + (8 * len(message)).to_bytes(8)
        digest = net(block=int.from_bytes(block))["digest"]
        assert digest.to_bytes(32) == hashlib.sha256(message).digest()


@pytest.mark.slow
def test_aes_gives_the_cipher_texts_of_fips_197(examples):
    """Appendix C.1 with the key that is built in, and appendix B with the key as an input."""
    fixed, keyed = (nandnet.read(examples / "aes.bool", top=top) for top in ("aes", "encrypt"))
    assert evaluate(fixed, plain=0x00112233445566778899AABBCCDDEEFF) == {
        "cipher": 0x69C4E0D86A7B0430D8CDB78070B4C55A
    }
    assert evaluate(
        keyed, plain=0x3243F6A8885A308D313198A2E0370734, key=0x2B7E151628AED2A6ABF7158809CF4F3C
    ) == {"cipher": 0x3925841D02DC09FBDC118597196A0B32}


def test_the_counter_counts_enabled_cycles(examples):
    enables = random.Random(0).choices([0, 1], k=60)
    values = trace(nandnet.read(examples / "counter.bool"), [{"enable": e} for e in enables])
    assert values == [{"value": sum(enables[:cycle]) % 16} for cycle in range(60)]


@pytest.mark.parametrize(
    ("buttons", "lights"),
    [
        ("000000000000", "gggggggggggg"),
        ("100000000000000000", "ggggyyrrrrrggggggg"),
        ("0000001000010000000000", "ggggggggyyrrrrrggggggg"),
        ("1111111111111111", "ggggyyrrrrrggggy"),
    ],
)
def test_the_traffic_light_waits_for_the_button(buttons, lights, examples):
    netlist = nandnet.read(examples / "traffic_light.bool")
    cycles = trace(netlist, [{"button": int(button)} for button in buttons])
    assert "".join(colour[0] for cycle in cycles for colour in cycle if cycle[colour]) == lights


def fibonacci_bytes():
    a, b = 0, 1
    while b < 256:
        yield b
        a, b = b, a + b


def by_the_stepper(net):
    stepper = net.stepper()
    while True:
        yield tuple(stepper.step().values())


def by_the_forward_pass(net):
    state = np.array([net.initial_state])
    while True:
        bits, state = np.hsplit(forward.outputs(net, state), [net.output_bits])
        *out, valid, halted = bits[0].tolist()
        yield sum(bit << place for place, bit in enumerate(out)), valid, halted


def printed(cycles):
    numbers = []
    for _, (out, valid, halted) in zip(range(2000), cycles, strict=False):
        numbers += [out] * valid
        if halted:
            return numbers
    pytest.fail("the program did not halt")


@pytest.mark.parametrize("run", [by_the_stepper, by_the_forward_pass])
@pytest.mark.parametrize(
    ("params", "expected"),
    [({}, list(fibonacci_bytes())), ({"PROGRAM": 1}, [math.gcd(84, 36)])],
    ids=["fibonacci", "gcd"],
)
def test_the_cpu_runs_its_programs(run, params, expected, examples):
    net = nandnet.compile_file(examples / "cpu.bool", params=params, opt=0)
    assert printed(run(net)) == expected


@pytest.mark.parametrize(("x", "y"), [(233, 144), (17, 255), (200, 200), (0, 9), (9, 0)])
def test_the_cpu_finds_other_divisors(x, y, examples):
    params = {"PROGRAM": 1, "X": x, "Y": y}
    net = nandnet.compile_file(examples / "cpu.bool", params=params, opt=0, layout="skip")
    assert printed(by_the_stepper(net)) == [math.gcd(x, y)]
