"""A reading is compared with onnxruntime, and so is whatever a proof finds in it."""

from itertools import product

import numpy as np
import onnx
import onnxruntime
import pytest

import nandnet
from nandnet import NandnetError, Unknown
from nandnet.frontend.models.samples import telling_inputs

pytestmark = pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")


@pytest.fixture
def saved(tmp_path):
    def save(graph, opset=17, **constants):
        header = f'<ir_version: 8, opset_import: ["" : {opset}]> g '
        model = onnx.parser.parse_model(header + graph.replace(";", "\n"))
        for name, values in constants.items():
            model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(values), name))
        onnx.save(model, tmp_path / "m.onnx")
        return tmp_path / "m.onnx"

    return save


def every_output(path):
    """Each input, and what onnxruntime gives for it alone."""
    session = onnxruntime.InferenceSession(path)
    (x,) = session.get_inputs()
    dtype = x.type.removeprefix("tensor(").replace("float)", "float32").removesuffix(")")
    rows = np.array([*product((0, 1), repeat=np.prod(x.shape))])
    feeds = ({"x": row.reshape(x.shape).astype(dtype)} for row in rows)
    return rows, np.array([session.run(None, each)[0].ravel() for each in feeds])


@pytest.mark.parametrize(
    "graph",
    [
        "(float[1, 10] x) => (bool[1, 1] y) <float n = {10}, float z = {0.5}> {"
        " s = MatMul(x, ones); d = Div(s, n); y = Greater(d, z) }",
        "(float[1, 2, 2] x) => (int64[1, 2] y) { y = ArgMax<axis = -1, keepdims = 0>(x) }",
        "(int64[1, 1] x) => (bool[1, 1] y) <int64 n = {2}, int64 z = {0}> {"
        " d = Div(x, n); y = Greater(d, z) }",
        "(uint8[1, 1] x) => (bool[1, 1] y) <uint8 n = {1}, uint8 z = {0}> {"
        " d = Sub(x, n); y = Greater(d, z) }",
        "(float[1, 1] x) => (int64[1, 1] y) <float[1, 2] w = {20, 30}> {"
        " s = MatMul(x, w); p = Sigmoid(s); y = ArgMax<axis = 1>(p) }",
        "(float[1, 2] x) => (float[1, 1] y) { a, b = Split<axis = 1>(square); y = MatMul(x, b) }",
        "(float[1, 2] x) => (float[1, 2] y) <float[1, 2] a = {1, 2}> { y = Gemm(a, square, x) }",
        "(float16[1, 2] x) => (bool[1, 2] y) { e = Exp(x); f = Floor(e); y = Equal(e, f) }",
    ],
)
def test_a_narrow_model_gives_what_onnxruntime_gives(graph, saved):
    path = saved(graph, ones=np.ones((10, 1)), square=[[1, 2], [3, 4]])
    rows, expected = every_output(path)
    assert nandnet.load(path).evaluate(rows).tolist() == expected.tolist()


def test_softmax_keeps_the_order_only_along_its_axis(saved):
    graph = "(float[1, 2, 2] x) => (float[1, 2, 2] y) { s = Mul(x, w); y = Softmax<axis = -1>(s) }"
    rows, scores = every_output(path := saved(graph, w=[[1, 1], [3, 2.5]]))
    classes = nandnet.load(path, argmax=True).evaluate(rows) @ [1, 2]
    assert classes.tolist() == scores.argmax(axis=1).tolist()


@pytest.mark.parametrize(
    ("nodes", "opset", "cause"),
    [
        ("r = Bernoulli(c); y = Mul(x, r)", 15, "Bernoulli in node `r` is random"),
        ("t = Constant<value = bool {1}>(); y = Dropout(x, half, t)", 17, "in training mode"),
        ("y, m, v, n, w = BatchNormalization(x, c, c, c, c)", 9, "in training mode"),
        (
            "t = Constant<value = bool {1}>(); y = If(t) <"
            " then_branch = a () => (float[1, 2] r) { r = RandomNormalLike(x) },"
            " else_branch = b () => (float[1, 2] s) { s = Neg(x) }>",
            17,
            "is random",
        ),
    ],
)
def test_a_model_that_is_no_function_is_refused(nodes, opset, cause, saved):
    path = saved(f"(float[1, 2] x) => (float[1, 2] y) {{ {nodes} }}", opset, c=[0.5] * 2, half=0.5)
    with pytest.raises(NandnetError, match=cause):
        nandnet.load(path)


def test_a_mismatch_that_random_inputs_would_miss_is_refused_with_its_input(saved, cli):
    """Only with 40 ones does the tiny term decide, and float32 loses it."""
    graph = """(float[N, 40] x) => (bool[N, 1] y) {
        s = MatMul(x, ones); r = Relu(s); t = Add(r, tiny); y = Greater(t, most) }"""
    outcome = cli("info", saved(graph, ones=np.ones((40, 1)), tiny=1e-9, most=40))
    assert outcome.status == 2
    assert "on x=0xffffffffff, onnxruntime gives y=0" in outcome.err


def test_samples_come_in_pairs_across_each_threshold():
    random = np.random.default_rng(0)
    first, second = random.normal(size=(8, 200)), random.normal(size=(4, 8))
    net = nandnet.from_layers([(first, np.zeros(8), "relu"), (second, np.zeros(4), "step")])
    rows = telling_inputs(net) * 1.0
    fires = np.hstack([sums := rows @ first.T, sums.clip(min=0) @ second.T]) > 0
    one, other = np.nonzero(rows @ (1 - rows.T) + (1 - rows) @ rows.T == 1)
    assert (fires[one] != fires[other]).any(axis=0).all()


@pytest.fixture
def needle(saved):
    """y is 1 in exact arithmetic where 20 pairs of bits all differ, and never in float32."""
    graph = """(float[N, 40] x) => (bool[N, 1] y) {
        d = MatMul(x, pairs); c = Greater(d, zero); f = Cast<to = 1>(c); s = MatMul(f, ones);
        r = Relu(s); t = Add(r, tiny); y = Greater(t, most) }"""
    pairs = np.kron(np.eye(20), [[1, -1], [-1, 1]])
    return saved(graph, pairs=pairs, zero=0, ones=np.ones((40, 1)), tiny=2**-30, most=20)


def test_what_a_proof_finds_is_run_in_the_original(needle, tmp_path):
    (top := tmp_path / "top.bool").write_text(
        'import "m.onnx"\nmodule top(a[40]) -> (y) { reg on; next on = 1; y = m(on ? ~a : 0) }'
    )
    answers = [nandnet.verify(needle, "y = 0"), nandnet.verify("y = 0", top)]
    for answer in [*answers, nandnet.solve(needle, y=1), nandnet.solve(top, y=1)]:
        assert isinstance(answer, Unknown)
        assert "onnxruntime gives y=0" in answer.reason
    assert nandnet.solve(needle, y=0)
    assert nandnet.solve(top, y=0)


def test_a_verdict_says_so_if_rounding_may_upset_it(needle, saved, cli):
    same = 'import "m.onnx"\nmodule top(x[40]) -> (y) { y = m(x) }'
    assert cli("verify", needle, "-e", same).out.startswith("proved in exact arithmetic: ")
    assert cli("solve", needle, "x=0", "y=1").out.startswith("impossible in exact arithmetic: ")
    for width, weight in ((40, 1), (8, 0.1)):  # Whole numbers, and every input compared.
        graph = f"""(float[N, {width}] x) => (bool[N, 1] y) {{
            s = MatMul(x, w); r = Relu(s); y = Greater(r, most) }}"""
        path = saved(graph, w=np.full((width, 1), weight), most=width)
        assert cli("solve", path, "y=1").out.startswith("impossible: ")


def test_a_threshold_on_a_sigmoid_is_solved_as_it_is(saved):
    graph = """(float[N, 17] x) => (bool[N, 1] y) {
        s = Gemm(x, ones, bias); p = Sigmoid(s); y = Greater(p, sure) }"""
    path = saved(graph, ones=np.ones((17, 1)), bias=[-0.5], sure=0.9)
    assert nandnet.solve(path, x=1, y=0)


@pytest.mark.parametrize("bits", [17, 40])
def test_a_tanh_network_differs_where_only_its_step_form_is_equal(bits, saved):
    """With signs for the tanh, the class would be x[0]."""
    graph = f"""(float[N, {bits}] x) => (float[N, 2] y) {{
        s = Gemm(x, w, b); h = Tanh(s); y = Gemm(h, v, c) }}"""
    w = np.append(1, np.full(bits - 1, -0.45 / bits))[:, None]
    path = saved(graph, w=w, b=[-0.5], v=[[0, 1]], c=[0.2, 0])
    found = nandnet.verify(
        nandnet.load(path, argmax=True), f"module m(x[{bits}]) -> (y) {{ y = x[0] }}"
    )
    x = np.float32([[found.inputs["x"] >> k & 1 for k in range(bits)]])
    assert onnxruntime.InferenceSession(path).run(None, {"x": x})[0].argmax() != x[0, 0]


def test_a_large_output_does_not_hide_a_wrong_bit_beside_it(saved):
    graph = """(float[N, 40] x) => (bool[N, 1] y, float[N, 1] z) {
        s = MatMul(x, ones); r = Relu(s); t = Add(r, tiny); y = Greater(t, most)
        z = Mul(s, most) }"""
    with pytest.raises(NandnetError, match="onnxruntime gives y=0"):
        nandnet.load(saved(graph, ones=np.ones((40, 1)), tiny=1e-9, most=40))


def test_a_model_that_onnxruntime_cannot_run_is_not_believed(saved):
    with pytest.raises(NandnetError, match=r"onnxruntime cannot run this model: [A-Z].*999"):
        nandnet.load(saved("(float[N, 2] x) => (float[N, 2] y) { y = Relu(x) }", opset=999))
