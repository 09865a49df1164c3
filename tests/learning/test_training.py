import json
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import nandnet
from nandnet import Layer, NandnetError, Proved
from nandnet.learning.gain import parameters, with_parameters
from nandnet.learning.loss import Loss
from nandnet.support import progress

XNOR = "a,b,y\n0,0,1\n0,1,0\n1,0,0\n1,1,1\n"
PAIRS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture(scope="module")
def xor():
    return nandnet.compile("y = a ^ b", sigmoid=True)


def table(net):
    return net.to_step().evaluate(PAIRS)[:, 0].tolist()


def random_problem(layout):
    """A network with an output that feeds a gate, a repeated one, and one that is an input."""
    net = nandnet.compile(
        "module m(a, b, c) -> (p, q, r, s) { p = a ^ b; q = p ^ c; r = p; s = a }",
        opt=0,
        layout=layout,
        sigmoid=True,
    )
    random = np.random.default_rng(0)
    point = random.normal(0, 2, len(parameters(net)))
    return net, point, random.random((9, 3)), random.integers(0, 2, (9, 4)).astype(np.uint8)


@pytest.mark.parametrize("shrinkage", [0, 0.4])
@pytest.mark.parametrize("layout", ["layered", "skip"])
def test_the_gradient_matches_finite_differences(layout, shrinkage):
    net, point, x, y = random_problem(layout)
    loss = Loss(net, x, y)
    slopes = [
        (loss(point + nudge, shrinkage)[0] - loss(point - nudge, shrinkage)[0]) / 2e-6
        for nudge in 1e-6 * np.eye(len(point))
    ]
    assert loss(point, shrinkage)[1] == pytest.approx(slopes, abs=1e-8)


def test_without_shrinkage_the_loss_is_the_cross_entropy():
    net, point, x, y = random_problem("layered")
    a = with_parameters(net, point).evaluate(x)
    assert Loss(net, x, y)(point, 0)[0] == pytest.approx(-np.log(np.where(y, a, 1 - a)).mean())


def test_xor_retrains_to_xnor(cli, examples):
    Path("xnor.csv").write_text(XNOR)
    done = cli("train", examples / "xor.bool", "--sigmoid", "--data", "xnor.csv", "--plot", "l.svg")
    assert "sigmoid    100% of the examples right, from 0%" in done.out
    assert "step form  100% of the examples right, from 0%" in done.out
    assert table(nandnet.load("xor.trained.npz")) == [1, 0, 0, 1]
    assert "<svg" in Path("l.svg").read_text()


@pytest.mark.parametrize("seed", [0, 1])
def test_a_disturbed_adder_trains_back_to_one_that_is_proved(seed, cli, examples):
    adder = [examples / "adder.bool", "-p", "N=4"]
    cli("compile", *adder, "--no-diagram")
    train = ["train", "adder.npz", "--sigmoid", "--data", "adder.npz", "--harden"]
    cli(*train, "--disturb", 0.2, "--seed", seed, "--steps", 0, "-o", "broken.npz")
    cli(*train, "--disturb", 0.2, "--seed", seed, "-o", "mended.npz")
    assert cli("verify", "broken.npz", *adder).status == 1
    assert cli("verify", "mended.npz", *adder).out.startswith("proved")
    assert cli("run", "mended.npz", "a=9", "b=8").out == "sum=17\n"
    mended, (a, b) = nandnet.load("mended.npz"), np.divmod(np.arange(256), 16)
    assert mended.activation == "step"
    assert (mended.weights.data % 1).all()
    assert (mended(a=a, b=b)["sum"] == a + b).all()


def test_real_weights_are_run_and_proved_without_rounding(cli):
    """In floating point 1 + 1e-17 - 1 is 0, and this AND would never fire."""
    layer = Layer(np.array([[1, 1e-17]]), np.array([-1.0]))
    nandnet.compile("y = ~(a & b)").with_layers([layer]).save("and.npz")
    assert cli("run", "and.npz", "a=1", "b=1").out == "y=1\n"
    assert cli("verify", "and.npz", "-e", "y = a & b").status == 0


def test_progress_advances_with_every_step(xor):
    advances = []
    with progress.watched_by(lambda description, total: nullcontext(advances.append)):
        result = nandnet.train(xor, "y = ~(a ^ b)", steps=10)
    assert sum(advances) == len(result.losses) == 10


def test_random_weights_learn_on_the_same_wiring(xor):
    """Some starts end in a local minimum."""
    data = PAIRS, [[0], [1], [1], [0]]
    results = (nandnet.train(xor, data, random=True, seed=seed, steps=500) for seed in range(5))
    result = next(each for each in results if each.step_accuracy == 1)
    assert result.step_accuracy_before < result.step_accuracy == 1
    assert table(result.network) == [0, 1, 1, 0]
    assert result.network.weights.indices.tolist() == xor.weights.indices.tolist()


def test_the_seed_decides_the_weights(xor):
    first, again, other = (
        nandnet.train(xor, "y = a ^ b", random=True, seed=seed, steps=20).network.biases.tolist()
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_circuit_to_learn_is_paired_by_name(xor):
    result = nandnet.train(xor, "module m(b, a) -> (y) { y = a & ~b }")
    assert table(result.network) == [0, 0, 1, 0]


def test_a_clocked_network_learns_its_next_state(examples):
    counter = nandnet.compile_file(examples / "counter.bool", params={"N": 3}, opt=0)
    result = nandnet.train(counter.to_sigmoid(), counter, disturb=0.2)
    assert result.step_accuracy_before < 1
    assert isinstance(nandnet.verify(result.network, counter), Proved)


def test_a_wide_circuit_is_sampled_and_says_so(examples):
    adder = nandnet.compile_file(examples / "adder.bool", opt=0, sigmoid=True)
    result = nandnet.train(adder, adder, examples=100)
    assert result.examples == "a sample of 100 from the 2^16 inputs of adder"


def test_examples_may_come_from_a_spreadsheet_with_real_inputs(xor, tmp_path):
    text = "\ufeffMy XNOR\r\n\r\nY;B;A;who\r\n1;0,1;0;x\r\n0;0,9;0;x\r\n0;0;1;x\r\nTRUE;1;1;x"
    (tmp_path / "XNOR.CSV").write_bytes(text.encode())
    assert table(nandnet.train(xor, tmp_path / "XNOR.CSV").network) == [1, 0, 0, 1]


def test_examples_that_cannot_all_be_met_are_reported_as_such(cli, examples):
    Path("clash.csv").write_text("a,b,y\n0,0,0\n0,0,1\n1,0,1\n1,1,0\n")
    done = cli(
        "train", examples / "xor.bool", "--sigmoid", "--data", "clash.csv", "--steps", 30, "--json"
    )
    report = json.loads(done.out)
    assert (report["steps"], report["step_accuracy"]) == (30, 0.75)
    assert "still wrong" in done.err


def test_a_step_network_is_told_why_it_cannot_learn(cli, examples):
    done = cli("train", examples / "xor.bool", "--data", examples / "xor.bool")
    assert done.status == 2
    assert "no slope" in done.err
    assert "--sigmoid" in done.err


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("a,y\n0,1\n", [], "there is no column `b`"),
        ("a,b,y\n0,2,1\n", [], "`b` is 2, which is not near a bit"),
        ("a,b,y\n0,1,0.5\n", [], "data.csv:2:5"),
        (XNOR, ["--random", "--disturb", 1], "not both"),
        (XNOR, ["--steps", -1], "number of steps"),
        (XNOR, ["--plot", "loss.gif"], "must end in .svg"),
        (XNOR, ["-o", "missing/net.npz"], "there is no folder"),
    ],
)
def test_bad_requests_are_refused_before_anything_is_written(rows, options, message, cli, examples):
    Path("data.csv").write_text(rows)
    done = cli("train", examples / "xor.bool", "-O0", "--sigmoid", "--data", "data.csv", *options)
    assert done.status == 2
    assert message in done.err
    assert [path.name for path in Path().iterdir()] == ["data.csv"]


def test_a_circuit_with_other_ports_is_refused(xor):
    with pytest.raises(NandnetError, match="different inputs: only one has c"):
        nandnet.train(xor, "y = a & b & c")


def test_a_large_job_is_sent_to_pytorch(examples):
    net = nandnet.compile_file(examples / "multiplier.bool", opt=0, sigmoid=True)
    with pytest.raises(NandnetError, match="train in PyTorch"):
        nandnet.train(net, net)


def test_a_compiled_relu_network_learns_another_function():
    trained = nandnet.train(nandnet.compile("y = a ^ b", neurons="relu"), "y = a | b", steps=300)
    assert nandnet.verify(trained.network, "y = a | b")


def test_a_relu_network_can_be_what_is_learnt():
    teacher = nandnet.compile("y = a & ~b", neurons="relu", opt=0)
    assert table(nandnet.train([2, 1], teacher, rule="perceptron").network) == [0, 0, 1, 0]


@pytest.mark.parametrize("inputs", [[[0, 1], [1]], [[0, 1], ["yes", "no"]]])
def test_arrays_that_are_no_table_of_numbers_are_refused(xor, inputs):
    for network in (xor, [2, 1]):
        with pytest.raises(NandnetError, match="rows of numbers"):
            nandnet.train(network, (inputs, [[0], [1]]))
