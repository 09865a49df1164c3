import pytest

from nandnet import NandnetError, parse
from nandnet.proof import spot_check
from proof_cases import RIPPLE


def wide(expression, width):
    return parse(f"module m(a[{width}]) -> (x, y) {{ x = a[0]; y = {expression} }}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y = a ^ b ^ c", "on all 8 input vectors"),
        (RIPPLE, "on 4,096 random vectors"),
        ("module m(a) -> (y) { reg r = 0; next r = a; y = r }", "on all 4 input and state vectors"),
    ],
)
def test_the_report_says_which_vectors_were_tried(text, words):
    assert spot_check(parse(text), parse(text)) == words


@pytest.mark.parametrize(("fault", "width"), [("a == 0xbeef", 16), ("all(a)", 64), ("a == 0", 64)])
def test_a_rare_mismatch_names_its_output(fault, width):
    with pytest.raises(NandnetError, match="at `y`, so nothing was written"):
        spot_check(wide("0", width), wide(fault, width))


def test_the_next_state_is_checked():
    text = "module m(a) -> (y) { reg r = 0; next r = a | r; y = r }"
    with pytest.raises(NandnetError, match="`next r`"):
        spot_check(parse(text), parse(text.replace("|", "^")))
