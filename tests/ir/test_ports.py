import pytest

from nandnet.ir import Port, group_buses


def test_indexed_bits_become_a_bus_by_index():
    assert group_buses(["a[2]", "c", "a[1]", "a[3]"]) == [
        (Port("a", 3, first=1), [2, 0, 3]),
        (Port("c"), [1]),
    ]


@pytest.mark.parametrize(
    "names", [["a[3]"], ["a[0]", "a[2]"], ["a", "a[0]", "a[1]"], ["[0]", "[1]"], ["a[0]", "a[01]"]]
)
def test_bits_that_make_no_bus_keep_their_names(names):
    assert [port for port, _ in group_buses(names)] == [Port(name) for name in names]
