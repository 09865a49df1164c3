"""The text format's circuit, run token by token with no network."""

from itertools import product
from random import Random

import numpy as np
import pytest

import nandnet
from nandnet.export.llama.next_token import next_token_design
from nandnet.export.llama.text_format import CODE_BITS, TextFormat, vocabulary
from nandnet.proof.reference import evaluate
from nandnet.support.packing import integers_of_bits

ADDER = "module add(a[5], b[4]) -> (sum[6], odd) { sum = a + b; odd = sum[0] }"
COUNTER = """module count(step[2]) -> (full) {
    reg n[5] = 27
    next n = (n + step)[4:0]
    full = n >= 30
}"""


def writer(source, radix, until=None):
    """A function from prompts to what follows them, where `$` is the end."""
    design = nandnet.parse(source).design
    text, tokens = TextFormat(design, radix, until), vocabulary(radix)
    circuit, spelling = (
        next_token_design(design, text),
        {"<0x0A>": "\n", "<0x3F>": "?", "</s>": "$"},
    )
    codes = {token.text: token.code for token in tokens}
    written = {x.code: spelling.get(x.text, x.text) for x in tokens if x.is_written}

    def write(*prompts, most=60):
        typed = [[codes.get(x, codes[f"<0x{ord(x):02X}>"]) for x in each] for each in prompts]
        windows = np.array([(each[::-1] + [0] * text.window)[: text.window] for each in typed])
        found = [""] * len(prompts)
        while len(found[0]) < most and not all("$" in each for each in found):
            bits = (windows[..., None] >> np.arange(CODE_BITS) & 1).astype(np.uint8)
            new = integers_of_bits(evaluate(circuit, bits.reshape(len(prompts), -1)))
            found = [each + written[code] for each, code in zip(found, new.tolist(), strict=True)]
            windows = np.column_stack([new, windows[:, :-1]])
        return ["".join(each.partition("$")[:2]) for each in found]

    return write


@pytest.mark.parametrize(
    ("radix", "prompt", "answer"),
    [
        (2, "{:05b},{:04b}=", "{:06b}"),
        (10, "{:02},{:02}=", "{:02}"),
        (16, "{:02X},{:x}=", "{:02x}"),
    ],
)
def test_every_sum_is_written_and_a_number_that_does_not_fit_is_refused(radix, prompt, answer):
    pairs = list(product(range(40), range(20)))
    due = [f"{answer.format(a + b)},{a + b & 1}$" if a < 32 and b < 16 else "?$" for a, b in pairs]
    assert writer(ADDER, radix)(*(prompt.format(*pair) for pair in pairs)) == due


def test_a_text_with_one_slip_is_refused_unless_it_is_the_start_of_a_right_line():
    lines = [f"{a:02},{b:02}={a + b:02},{a + b & 1}" for a, b in product(range(32), range(16))]
    rests = {line[:k]: line[k:] + "$" for line in lines for k in range(6, 11)}
    line, marks = "17,09=26,0", ["", *"0169a,=?+ \n"]
    slips = [line[:k] + x + line[k + gap :] for k in range(11) for x in marks for gap in (0, 1)]
    prompts = sorted({slip[:k] for slip in slips for k in range(12)})
    assert writer(ADDER, 10)(*prompts) == [rests.get(each, "?$") for each in prompts]


def test_a_signed_port_has_a_sign_in_decimal_and_is_twos_complement_in_hex():
    source = "module minus(signed a[7]) -> (signed y[8]) { y = -2 * a - 1 }"
    values = range(-99, 100)
    due = [f"{-2 * a - 1:+04}$" if -64 <= a < 64 else "?$" for a in values]
    assert writer(source, 10)(*(f"{a:+03}=" for a in values)) == due
    assert writer(source, 16)("7f=", "01=", "80=", "-1=") == ["01$", "fd$", "?$", "?$"]


@pytest.mark.parametrize("width", [1, 2, 3, 4, 7, 10, 13, 67])
def test_decimal_numbers_of_any_width_come_back(width):
    digits, random = len(str(2**width - 1)), Random(width)
    values = [2**width - 1, 2**width, *(random.getrandbits(width) for _ in range(30))]
    write = writer(f"module same(a[{width}]) -> (y[{width}]) {{ y = a }}", 10)
    due = [f"{a:0{digits}}$" if a < 2**width else "?$" for a in values]
    assert write(*(f"{a:0{digits}}=" for a in values)) == due


def test_a_clocked_circuit_stops_after_each_line_and_reads_its_state_back():
    write = writer(COUNTER, 10)
    assert write("3=", "3=0,30\n2=", "0=0,07\n1=") == ["0,30\n$", "1,00\n$", "0,08\n$"]
    bad = "", "3=0,32\n1=", "3=0,3\n1=", "x3=0,30\n1=", "3=0,30\n\n1=", "3=0,30\n1", "3=0,30\n4="
    assert set(write(*bad)) == {"?$"}


def test_until_repeats_the_inputs_and_ends_the_text():
    write = writer(COUNTER, 16, until="full")
    assert write("2=", "", "2") == ["0,1d\n2=0,1f\n2=1,01$", "?$", "?$"]


def test_with_no_inputs_it_runs_from_an_empty_prompt():
    source = "module m() -> (y) { reg n[2] = 1; next n = (n + 1)[1:0]; y = n == 3 }"
    assert writer(source, 2)("", most=20) == ["0,10\n0,11\n1,00\n0,01\n"]
    assert writer(source, 2, until="y")("") == ["0,10\n0,11\n1,00$"]
