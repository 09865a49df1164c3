import pickle
import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import nandnet
from given_weights import dense
from nandnet import NandnetError
from nandnet.runtime.gates import suits_gates
from random_netlists import random_netlist, wire_values


def adder(width, **options):
    text = f"module add(a[{width}], b[{width}]) -> (sum[{width + 1}]) {{ sum = a + b }}"
    return nandnet.compile(text, opt=0, layout="skip", **options)


def one_layer(weights, biases, **fields):
    return dense((weights, biases), **fields)


def random_bits(*shape):
    return np.random.default_rng(0).integers(0, 2, shape, dtype=np.uint8)


def packed(bits):
    return np.packbits(bits.T, axis=1, bitorder="little").copy().view(np.uint64)


@pytest.mark.usefixtures("every_way")
class TestEveryWay:
    @pytest.mark.parametrize("layout", ["layered", "skip"])
    @pytest.mark.parametrize("threads", [1, 3])
    def test_bits_and_words_give_what_the_gates_give(self, layout, threads):
        netlist, bits = random_netlist(5, outputs=20), random_bits(64 * 99, 7)
        expected = wire_values(netlist, bits.T == 1)[netlist.output_wires].T
        net = nandnet.compile(netlist, opt=0, layout=layout)
        assert np.array_equal(net.evaluate(bits[:-5], threads=threads), expected[:-5])
        assert np.array_equal(net.evaluate_packed(packed(bits), threads=threads), packed(expected))

    @pytest.mark.parametrize(("width", "kind"), [(1, np.int64), (63, np.uint64), (70, object)])
    def test_integers_of_any_width_add(self, width, kind):
        net, top = adder(width), 2**width - 1
        assert net(a=top, b=top) == {"sum": 2 * top}
        a = [top, *(pow(3, k, top + 1) for k in range(2100))]
        sums = net(a=a, b=top)["sum"]
        assert sums.dtype == kind
        assert sums.tolist() == [each + top for each in a]

    def test_arrays_broadcast(self):
        a, b = np.arange(16)[:, None], np.arange(16, dtype=np.uint8)
        assert np.array_equal(adder(4)(a=a, b=b)["sum"], a + b)

    def test_empty_batches_give_empty_results(self):
        net = adder(4)
        assert net(a=[], b=3)["sum"].shape == (0,)
        assert net.evaluate([]).shape == net.evaluate(np.zeros((0, 8))).shape == (0, 5)
        assert net.evaluate_packed(np.zeros((8, 0), dtype=np.uint64)).shape == (5, 0)

    def test_a_network_needs_no_inputs(self):
        net = nandnet.compile("module five() -> (y[3]) { y = 5 }", opt=0)
        assert net() == {"y": 5}
        assert net.evaluate(np.zeros((2, 0))).tolist() == [[1, 0, 1]] * 2
        words = net.evaluate_packed(np.zeros((0, 9), dtype=np.uint64))
        assert words.tolist() == [[2**64 - 1] * 9, [0] * 9, [2**64 - 1] * 9]

    def test_strides_and_types_do_not_matter(self):
        net, bits = adder(4), random_bits(640, 8)
        sums = bits[:, :4] @ [1, 2, 4, 8] + bits[:, 4:] @ [1, 2, 4, 8]
        expected = np.uint8(sums[:, None] >> np.arange(5) & 1)
        for form in bits == 1, bits.astype(">i4"), np.asfortranarray(bits, "f4"), bits.tolist():
            assert np.array_equal(net.evaluate(form), expected)
        words = packed(bits)
        words.flags.writeable = False
        for step in 1, 2, -1:
            assert np.array_equal(net.evaluate(bits[::step]), expected[::step])
            assert np.array_equal(
                net.evaluate_packed(words[:, ::step]), packed(expected)[:, ::step]
            )

    def test_out_is_filled_and_returned_and_nothing_beside_it_changes(self):
        net, bits = adder(4), random_bits(64 * 70, 8)
        sums = bits[:, :4] @ [1, 2, 4, 8] + bits[:, 4:] @ [1, 2, 4, 8]
        memory = np.full((7, 80), 7, dtype=np.uint64)
        out = memory[1:-1, 3:73]
        assert net.evaluate_packed(packed(bits), out=out) is out
        assert np.array_equal(out, packed(np.uint8(sums[:, None] >> np.arange(5) & 1)))
        out[:] = 7
        assert (memory == 7).all()

    def test_threads_may_call_with_single_numbers_at_once(self):
        net = adder(12)
        with ThreadPoolExecutor(4) as pool:
            sums = list(pool.map(lambda a: net(a=a, b=7)["sum"], range(300)))
        assert sums == list(range(7, 307))

    def test_threads_may_share_a_network(self):
        net, a = adder(12), np.arange(3000)
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda b: net(a=a, b=b)["sum"], range(12)))
        assert np.array_equal(results, a + np.arange(12)[:, None])

    def test_a_network_pickles_after_it_has_run(self):
        net = adder(8)
        net(a=np.arange(256), b=1)
        assert pickle.loads(pickle.dumps(net))(a=200, b=100) == {"sum": 300}

    def test_any_weights_fire_only_above_zero(self):
        weights, biases = np.array([[0.5, -1.25, 0.75, 2], [1, 1, 1, -3]]), [-0.5, 0]
        bits = random_bits(200, 4)
        assert np.array_equal(
            one_layer(weights, biases).evaluate(bits), bits @ weights.T + biases > 0
        )

    def test_a_bad_bit_is_found_in_the_last_chunk(self):
        bits = random_bits(9000, 8)
        bits[-1, -1] = 2
        with pytest.raises(NandnetError, match="must be 0 or 1, and one is 2"):
            adder(4).evaluate(bits, threads=2)


def test_scalars_of_any_type_give_python_ints():
    for a in 1, True, np.True_, np.uint8(1), 1.0, np.array(1):
        (result,) = adder(4)(a=a, b=2).values()
        assert (type(result), result) == (int, 3)


def test_a_list_of_large_and_small_ints_is_not_rounded():
    assert adder(64)(a=[2**64 - 1, np.int8(1)], b=0)["sum"].tolist() == [2**64 - 1, 1]


def test_activations_are_those_of_the_textbook_loop():
    net, bits = nandnet.compile("y = a ^ b ^ c", opt=0), random_bits(9, 3)
    x = bits.T
    for layer, values in zip(net.layers, net.activations(bits), strict=True):
        x = layer.weights @ x + layer.biases[:, None] > 0
        assert np.array_equal(values, x.T)


def test_a_dense_trained_layer_is_not_turned_into_gates():
    weights, bits = np.random.default_rng(0).normal(size=(30, 200)), random_bits(128, 200)
    net = one_layer(weights, np.zeros(30))
    assert not suits_gates(net)
    assert suits_gates(one_layer(np.sign(weights), np.zeros(30)))
    assert np.array_equal(net.evaluate_packed(packed(bits)), packed(bits @ weights.T > 0))


def test_memory_beyond_the_result_does_not_grow_with_the_batch():
    net, overheads = adder(16), []
    for batch in 500_000, 500_000, 2_000_000:
        bits = np.ones((batch, 32), dtype=np.uint8)
        tracemalloc.start()
        size = net.evaluate(bits, threads=1).nbytes
        overheads.append(tracemalloc.get_traced_memory()[1] - size)
        tracemalloc.stop()
    assert overheads[2] < 1.5 * overheads[1]


def test_a_sigmoid_network_takes_and_gives_real_numbers():
    net = one_layer([[2.0, -1.0]], [0.5], activations=["sigmoid"])
    expected = 1 / (1 + np.exp(-(2 * 0.25 - 3 + 0.5)))
    assert net(x0=0.25, x1=3) == {"y0": pytest.approx(expected)}
    assert net.evaluate([[0.25, 3]]).tolist() == [[pytest.approx(expected)]]
    with pytest.raises(NandnetError, match="`x0` must be finite"):
        net(x0=np.nan, x1=0)
    with pytest.raises(NandnetError, match="do not pack into words"):
        net.evaluate_packed(np.zeros((2, 1), dtype=np.uint64))


def test_a_sigmoid_networks_buses_are_rounded():
    assert adder(4, sigmoid=True)(a=[9, 15], b=7)["sum"].tolist() == [16, 22]


def test_a_linear_output_is_the_sum_itself():
    net = one_layer([[2.0, -1.0]], [0.5], activations=["linear"], kind="real")
    assert net(x0=[-4, 1.5], x1=1)["y0"].tolist() == [-8.5, 2.5]


def test_relu_layers_compute_xor_exactly():
    net = dense(([[1, 1], [1, 1]], [0, -1]), ([[1, -2]], [0]), activations=["relu", "linear"])
    assert [layer.activation for layer in net.layers] == ["relu", "linear"]
    assert net.evaluate([[0, 0], [0, 1], [1, 0], [1, 1]]).tolist() == [[0], [1], [1], [0]]


def test_a_real_port_of_several_numbers_has_them_along_its_last_axis(cli):
    net = replace(
        one_layer([[1, 1], [1, -1]], [0, 0], activations=["linear"]),
        inputs=(nandnet.Port("x", 2, kind="real"),),
        outputs=(nandnet.Port("y", 2, kind="real"),),
    )
    assert net(x=[3, 0.5])["y"].tolist() == [3.5, 2.5]
    assert net(x=[[3, 0.5], [0, 1], [1, 0]])["y"].tolist() == [[3.5, 2.5], [1, -1], [1, 1]]
    with pytest.raises(NandnetError, match="`x` takes 2 numbers"):
        net(x=[1, 2, 3])
    net.save("net.npz")
    assert cli("run", "net.npz", "x[0]=3", "x[1]=0.5").out == "y[0]=3.5\ny[1]=2.5\n"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"a": 16, "b": 0}, "16 does not fit `a`, which has 4 bits and holds 0 to 15"),
        ({"a": 0, "b": np.array([1, 16])}, "16 does not fit `b`"),
        ({"a": -1, "b": 0}, "the value % 2**4"),
        ({"a": np.int8([3, -1]), "b": 0}, "-1 does not fit `a`"),
        ({"a": 10**5000, "b": 0}, "a number of 16,610 bits does not fit"),
        ({"a": 1.5, "b": 0}, "`a` takes whole numbers, not 1.5"),
        ({"a": [1, np.nan], "b": 0}, "`a` takes whole numbers, not nan"),
        ({"a": np.array([np.inf]), "b": 0}, "`a` takes whole numbers, not inf"),
        ({"a": 1e19, "b": 0}, "may have been rounded"),
        ({"a": "3", "b": 0}, "`a` takes whole numbers, not '3'"),
        ({"a": None, "b": 0}, "`a` takes whole numbers, not None"),
        ({"a": 1}, "no value was given for `b`"),
        ({"a": 1, "B": 2}, "there is no input `B`\nhelp: did you mean `b`?"),
        ({"a": 1, "b": 2, "c": 3}, "there is no input `c`"),
        ({"a": [1, 2], "b": [1, 2, 3]}, "do not match: `a` (2,), `b` (3,)"),
        ({"a": [[1, 2], [3]], "b": 0}, "the rows of `a` differ in length"),
    ],
)
def test_bad_values_are_refused(values, message):
    with pytest.raises(NandnetError, match=re.escape(message)):
        adder(4)(values)


@pytest.mark.parametrize(
    ("method", "array", "message"),
    [
        ("evaluate", [[2, 2]], "must be 0 or 1, and one is 2"),
        ("evaluate", [[256, 0]], "one is 256"),
        ("evaluate", np.int8([[0, -1]]), "one is -1"),
        ("evaluate", [[0.5, 1]], "one is 0.5"),
        ("evaluate", [[None, 1]], "one is None"),
        ("evaluate", [["0", "1"]], "must be the numbers 0 and 1"),
        ("evaluate", [0, 1], "shape (batch, 2), and got (2,)"),
        ("evaluate", [[0, 1, 1]], "shape (batch, 2), and got (1, 3)"),
        ("activations", [[2, 0]], "must be 0 or 1"),
        ("simulate", [[0, 1]], "shape (cycles, batch, 2), and got (1, 2)"),
        ("evaluate_packed", np.zeros((2, 1), dtype=np.uint8), "must be uint64, not uint8"),
        ("evaluate_packed", np.zeros((1, 2), dtype=np.uint64), "shape (2, words), and got (1, 2)"),
    ],
)
def test_bad_arrays_are_refused(method, array, message):
    with pytest.raises(NandnetError, match=re.escape(message)):
        getattr(adder(1), method)(array)


@pytest.mark.parametrize(
    ("out_for", "message"),
    [
        (lambda words: words.tolist(), "uint64 array of shape (2, 4)"),
        (lambda words: words.astype(np.int64), "uint64 array of shape (2, 4)"),
        (lambda words: words[:, :3].copy(), "uint64 array of shape (2, 4)"),
        (lambda words: np.asfortranarray(words), "side by side"),
        (lambda words: np.broadcast_to(words[0].copy(), (2, 4)), "writeable"),
        (lambda words: words[::-1], "overlap"),
    ],
)
def test_an_out_that_cannot_take_the_results_is_refused(out_for, message):
    words = np.zeros((2, 4), dtype=np.uint64)
    with pytest.raises(NandnetError, match=re.escape(message)):
        adder(1).evaluate_packed(words, out=out_for(words))


@pytest.mark.parametrize("threads", [0, -1, 1.5])
def test_a_bad_number_of_threads_is_refused(threads):
    with pytest.raises(NandnetError, match="`threads` must be a whole number from 1 up"):
        adder(1).evaluate([[0, 1]], threads=threads)


def test_the_public_multiplier_multiplies(circuits):
    net = nandnet.compile_file(circuits / "epfl" / "multiplier.aig", opt=0, layout="skip")
    a, b = np.random.default_rng(0).integers(0, 2**64, (2, 200_000), dtype=np.uint64)
    (products,) = net(a=a, b=b).values()
    assert np.array_equal(products, a.astype(object) * b.astype(object))


def test_a_network_that_is_too_many_gates_runs_as_matrices(monkeypatch):
    net = nandnet.compile("module m(a[6], b[6]) -> (y[12]) { y = a * b }", opt=0)
    monkeypatch.setattr("nandnet.ir.builder.MAX_GATES", 50)
    assert net(a=61, b=47) == {"y": 61 * 47}
