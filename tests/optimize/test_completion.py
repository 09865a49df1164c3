import pytest

import nandnet

UNUSED_CODES = " + d(10, 11, 12, 13, 14, 15)"
AT_LEAST_5 = "F(A, B, C, D) = Σm(5, 6, 7, 8, 9)"


@pytest.mark.parametrize(
    ("options", "neurons"),
    [({"layout": "skip"}, 6), ({"neurons": "threshold"}, 1), ({"goal": "flat"}, 2)],
)
def test_unused_decimal_codes_make_a_smaller_network(options, neurons):
    """The book's answer is A + BC + BD, which is 6 NANDs, or one neuron: 3A + 2B + C + D ≥ 3."""
    net = nandnet.compile(AT_LEAST_5 + UNUSED_CODES, **options)
    assert net.neuron_count <= neurons < nandnet.compile(AT_LEAST_5, **options).neuron_count
    for n in range(10):
        assert net(A=n >> 3, B=n >> 2 & 1, C=n >> 1 & 1, D=n & 1) == {"F": n >= 5}


def test_a_flat_excess_3_converter_has_no_more_products_than_the_book(tmp_path):
    rows = (f"{n},{n + 3 if n < 10 else 'x'}\n" for n in range(16))
    (path := tmp_path / "excess_3.csv").write_text("n,code\n" + "".join(rows))
    net = nandnet.compile_file(path, goal="flat")
    assert net.layer_sizes[0] < 9
    assert [net(n=n)["code"] for n in range(10)] == list(range(3, 13))


def test_dont_cares_never_take_a_flat_network_past_its_limits():
    net = nandnet.compile(AT_LEAST_5 + UNUSED_CODES, goal="flat", max_weight=2)
    assert abs(net.weights.data).max() <= 2
    assert nandnet.verify(net, AT_LEAST_5 + UNUSED_CODES)


def test_an_output_that_is_one_value_wherever_it_matters_is_constant():
    net = nandnet.compile("F(A, B) = Σm(0, 3) + d(1, 2)", neurons="threshold")
    assert nandnet.verify(net, "F = 1")
