import itertools

import pytest

import nandnet
from nandnet import NandnetError


@pytest.mark.parametrize("text", ["00100010\n11110000\n", "\ufeff0010 0010  # o0\r\n\r\n11110000"])
def test_the_last_bit_is_row_0_and_input_0_is_least_significant(tmp_path, text):
    (path := tmp_path / "f.truth").write_bytes(text.encode())
    net = nandnet.compile_file(path, opt=0)
    for a, b, c in itertools.product((0, 1), repeat=3):
        assert net(i0=a, i1=b, i2=c) == {"o0": a & (1 - b), "o1": c}


def test_a_single_bit_is_a_constant(tmp_path):
    (path := tmp_path / "f.truth").write_text("1\n")
    assert nandnet.compile_file(path, opt=0)() == {"o0": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0110\n011\n", "has 3 bits, and the first has 4"),
        ("011\n", "power of two"),
        ("01E8\n", "`E` is not 0, 1"),
        ("0x10\n", "hexadecimal"),
        ("# nothing\n", "no line of bits"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "f.truth").write_text(text)
    with pytest.raises(NandnetError, match=cause):
        nandnet.read(path)
