"""Values with more digits than Python prints by default."""

from decimal import Decimal

import pytest

ONES = str(Decimal(2**15000 - 1))
REPEATED = "module m(a) -> (y[15000]) { y = repeat(a, 15000) }"
ZEROS = "module m(a) -> (y[15000]) { y = 0 }"
HELD = "module m(a) -> (y) { reg r[15000] = ~0; next r = r; y = a & r[0] }"


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["table", "-e", REPEATED], 0),
        (["table", "-e", REPEATED, "--csv"], 0),
        (["table", "-e", REPEATED, "--json"], 0),
        (["info", "-e", HELD, "-O0", "--layout", "skip", "--json"], 0),
        (["verify", "-e", REPEATED, "-e", ZEROS, "--json"], 1),
    ],
)
def test_a_very_wide_value_is_printed_in_full(cli, arguments, status):
    done = cli(*arguments)
    assert done.status == status
    assert ONES in done.out
