import subprocess
import sys
from itertools import pairwise

import pytest

from nandnet.logic.effort import annealing_effort


@pytest.mark.parametrize("level", [1, 2, 3])
def test_one_more_gate_never_means_fewer_moves_nor_twice_as_many(level):
    sizes = [*range(2, 3_000), *range(3_000, 2_000_000, 997)]
    moves = [annealing_effort(level, gates, relays=True).moves for gates in sizes]
    assert all(less <= more < 2 * less for less, more in pairwise(moves))


@pytest.mark.slow
def test_classroom_circuits_do_not_wait_for_numba(examples):
    script = f"""if True:
        import sys, nandnet
        nandnet.compile("AB' + A'B'C + ACD' + BCD")
        nandnet.compile("F(a, b, c, d) = Σm(1, 2, 7, 9, 12) + d(0, 5)")
        nandnet.compile("module m(a[4], b[4]) -> (s[5]) {{ s = a + b }}")
        nandnet.compile_file({str(examples / "seven_segment.bool")!r})
        sys.exit("numba" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
