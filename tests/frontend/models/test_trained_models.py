"""Models written in the ordinary way. PyTorch says what each computes."""

import warnings

import numpy as np
import pytest

import icarus
import nandnet
from nandnet import GuaranteeWarning, NandnetError

torch = pytest.importorskip("torch")
modules = pytest.importorskip("trained_modules")
nn, F = torch.nn, torch.nn.functional

pytestmark = pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")


class Composed(nn.Module):
    def __init__(self, function, *parts):
        super().__init__()
        self.function, self.parts = function, nn.ModuleList(parts)

    def forward(self, x):
        return self.function(x, *self.parts)


def mlp(*layers, inputs=40):
    return nn.Sequential(nn.Linear(inputs, 12), *layers, nn.Linear(12, 4))


def cnn(*layers, features):
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(features, 4))


def binary_net(hidden=16):
    first, second = modules.DataLinear(784, hidden), modules.DataLinear(hidden, hidden)
    layers = [each for x in (first, second) for each in (x, nn.BatchNorm1d(hidden), nn.Hardtanh())]
    return nn.Sequential(*layers, modules.DataLinear(hidden, 4), nn.LogSoftmax(1))


def two_towers(x, left, right, last):
    first, second = x.split(20, dim=1)
    return last(torch.cat([left(first).relu(), right(second).clamp(min=-0.2)], dim=1))


BIPOLAR = {"levels": (-1, 1)}
MODELS = {  # The module, the shape of an input, and the options.
    "batch norm": (lambda: mlp(nn.BatchNorm1d(12), nn.ReLU(), nn.Dropout()), (40,), {}),
    "leaky": (lambda: mlp(nn.LeakyReLU(0.1), nn.Linear(12, 12), nn.PReLU(12)), (40,), {}),
    "clipped": (lambda: mlp(nn.Hardtanh(), nn.Linear(12, 12), nn.ReLU6()), (40,), BIPOLAR),
    "residual": (
        lambda: Composed(lambda x, f, g: g(x + f(x).relu()), nn.Linear(40, 40), nn.Linear(40, 4)),
        (40,),
        {},
    ),
    "two towers": (
        lambda: Composed(two_towers, nn.Linear(20, 6), nn.Linear(20, 6), nn.Linear(12, 4)),
        (40,),
        {},
    ),
    "max pooling": (
        lambda: cnn(nn.Conv2d(1, 3, 3, padding=1), nn.ReLU(), nn.MaxPool2d(3, 2, 1), features=48),
        (1, 8, 8),
        {},
    ),
    "average pooling": (
        lambda: cnn(nn.Conv2d(2, 4, 3, groups=2), nn.Tanh(), nn.AvgPool2d(2), features=16),
        (2, 6, 6),
        {},
    ),
    "global pooling": (
        lambda: cnn(nn.Conv1d(2, 6, 3, 2), nn.ReLU(), nn.AdaptiveAvgPool1d(1), features=6),
        (2, 16),
        {},
    ),
    "a Linear on each token": (
        lambda: Composed(lambda x, f, g: g(f(x).relu().sum(1)), nn.Linear(6, 8), nn.Linear(8, 4)),
        (5, 6),
        {},
    ),
    "embeddings": (
        lambda: Composed(
            lambda x, f, g: g(f(x).mean(1)), nn.Embedding(11, 5), mlp(nn.ReLU(), inputs=5)
        ),
        (8,),
        {"tokens": 11},
    ),
    "one-hot": (lambda: mlp(nn.ReLU()), (40,), {"one_hot": 5}),
    "BinaryNet": (binary_net, (784,), BIPOLAR),
    "binarised convolutions": (
        lambda: modules.binarised_convolutions(8, 3, 20, 4),
        (1, 8, 8),
        BIPOLAR,
    ),
    "signs, then pooling": (
        lambda: cnn(
            modules.BinaryConv(1, 3, 2, bias=False), modules.Sign(), nn.MaxPool2d(2), features=27
        ),
        (1, 7, 7),
        BIPOLAR,
    ),
    "difflogic": (lambda: modules.logic_gates(30, 80, 3, 4, gathers=False), (30,), {}),
    "torchlogix": (lambda: modules.logic_gates(30, 80, 3, 4), (30,), {}),
    "layer norm": (lambda: mlp(nn.LayerNorm(12), nn.GELU(), inputs=6), (6,), {}),
    "LSTM": (
        lambda: Composed(
            lambda x, f, g: g(f(x)[0][:, -1]), nn.LSTM(1, 8, batch_first=True), nn.Linear(8, 4)
        ),
        (6, 1),
        {},
    ),
    "transformer": (lambda: modules.Transformer(5, width=8), (2,), {"tokens": 5}),
    "one logit": (lambda: nn.Sequential(nn.Linear(40, 8), nn.ReLU(), nn.Linear(8, 1)), (40,), {}),
}
TABLES = ("layer norm", "LSTM", "transformer")
STEPS = ("BinaryNet", "binarised convolutions", "signs, then pooling", "difflogic", "torchlogix")
QUICK = (
    "clipped",
    "max pooling",
    "embeddings",
    "BinaryNet",
    "binarised convolutions",
    "torchlogix",
)


def bits_of(numbers, width):
    return (np.asarray(numbers)[..., None] >> np.arange(width) & 1).reshape(len(numbers), -1)


def prepared(name):
    """The module, and random inputs as its tensor and as bits. Its classes are spread over them."""
    make, shape, options = MODELS[name]
    torch.manual_seed(0)
    if count := options.get("tokens"):
        inputs = torch.randint(count, (500, *shape))
        bits = bits_of(inputs, count.bit_length())
    elif count := options.get("one_hot"):
        numbers = torch.randint(count, (500, shape[0] // count))
        inputs, bits = F.one_hot(numbers).flatten(1).float(), bits_of(numbers, count.bit_length())
    else:
        inputs = torch.randint(2, (500, *shape))
        bits, inputs = (
            inputs.flatten(1).numpy(),
            torch.tensor(options.get("levels", (0, 1)))[inputs] * 1.0,
        )
    module = modules.with_statistics(make(), inputs)
    if type(last := [*module.modules()][-1]) is nn.Linear:
        last.bias.data -= module(inputs).mean(0).detach()
    return module, inputs, bits


def check_classes(net, name, module, inputs, bits):
    scores = module(inputs)
    expected = scores.argmax(1) if scores.shape[1] > 1 else (scores[:, 0] > 0).long()
    assert len(set(expected.tolist())) > 1
    assert (net.evaluate(bits) @ 2 ** np.arange(net.output_bits)).tolist() == expected.tolist()
    assert net.check.startswith("proved" if name in TABLES else "against")
    assert net.has_only_steps == (name in TABLES + STEPS)


@pytest.mark.parametrize(
    "name", [x if x in QUICK else pytest.param(x, marks=pytest.mark.slow) for x in MODELS]
)
def test_a_module_gives_its_own_classes(name):
    module, inputs, bits = prepared(name)
    net = nandnet.from_torch(module, shape=inputs.shape[1:], argmax=True, **MODELS[name][2])
    check_classes(net, name, module, inputs, bits)


@pytest.mark.slow
@pytest.mark.parametrize("dynamo", [False, True])
@pytest.mark.parametrize("name", [each for each in MODELS if each != "BinaryNet"])
def test_both_exporters_give_the_modules_classes(name, dynamo, tmp_path):
    module, inputs, bits = prepared(name)
    path = modules.exported(module, inputs[:2], tmp_path / "m.onnx", dynamo=dynamo)
    check_classes(nandnet.load(path, argmax=True, **MODELS[name][2]), name, module, inputs, bits)


@pytest.mark.slow
def test_a_transformer_is_proved_right_on_its_tokens_or_shown_wrong():
    torch.manual_seed(0)
    module, pairs = modules.Transformer(3, width=16), torch.cartesian_prod(*[torch.arange(3)] * 2)
    claim = "module m(a[2], b[2]) -> (y[2]) { y = (a + b) % 3 }"
    options = {"tokens": 3, "inputs": ["a", "b"], "outputs": "y", "argmax": True}
    a, b = nandnet.verify(nandnet.from_torch(module, **options), claim).inputs.values()
    assert module.eval()(torch.tensor([[a, b]])).argmax() != (a + b) % 3
    optimiser = torch.optim.Adam(module.parameters(), lr=0.01)
    while not torch.equal((scores := module(pairs)).argmax(1), pairs.sum(1) % 3):
        optimiser.zero_grad()
        F.cross_entropy(scores, pairs.sum(1) % 3).backward()
        optimiser.step()
    verdict = nandnet.verify(net := nandnet.from_torch(module, **options), claim)
    assert (bool(verdict), verdict.only_where_specified) == (True, True)
    assert isinstance(nandnet.solve(net, a=3, y=0), nandnet.Impossible)


@pytest.mark.parametrize("last", [nn.Identity(), nn.Softsign()])
@pytest.mark.parametrize("option", ["--tokens=3,4:5,1:6", "--one-hot=3,4:5,1:6"])
def test_numbers_that_are_no_token_are_dont_cares(option, last, tmp_path, cli):
    """By its weights or as a table, the model says whether its three numbers add up to over 7."""
    is_one_hot, linear = "hot" in option, nn.Linear(9, 1)
    linear.weight.data[0], linear.bias.data[0] = torch.tensor([0, 1, 2, 4, 1, 2, 3, 4, 5]), -7.5
    if is_one_hot:
        module, example = nn.Sequential(linear, last), torch.zeros(2, 9)
    else:
        module = Composed(lambda x, f: f(x.float().sum(1, keepdim=True) - 7.5), last)
        example = torch.ones(2, 3, dtype=torch.int64)
    source = (
        modules.exported(module, example, tmp_path / "m.onnx", dynamo=False),
        option,
        "--argmax",
    )
    claim = "module m(x0[2], x2[3]) -> (y) {{ y = (x0 + x2 > 3) & (x2 < {}) }}"
    assert cli("verify", *source, "-e", claim.format(6)).status == 0
    assert "x2=5" in cli("verify", *source, "-e", claim.format(5)).out.replace(" = ", "=")
    assert cli("solve", *source, "x2=6", "class=1").status == 1
    assert cli("run", *source, "x0=2", "x2=2").out == "class=1\n"


def test_levels_are_asked_for_unless_a_binarised_model_converts_its_own_inputs():
    module = mlp(modules.Sign(), inputs=6)
    with pytest.raises(NandnetError, match="--levels -1 1"):
        nandnet.from_torch(module, argmax=True)
    converting = nandnet.from_torch(Composed(lambda x, f: f(2 * x - 1), module), argmax=True)
    assert nandnet.verify(converting, nandnet.from_torch(module, argmax=True, **BIPOLAR))


def test_a_model_that_scores_each_token_answers_at_the_last():
    for layers in ([], [nn.LayerNorm(3)], [nn.LogSoftmax(2)]):
        module = nn.Sequential(nn.Embedding.from_pretrained(torch.eye(3)), *layers)
        net = nandnet.from_torch(module, tokens=3, inputs=["a", "b"], outputs="y", argmax=True)
        assert nandnet.verify(net, "module m(a[2], b[2]) -> (y[2]) { y = b }")


@pytest.mark.parametrize(
    ("bits", "function", "options", "least"),
    [
        (30, lambda total: total - 9.5, {"argmax": True}, 10),
        (30, lambda total: (total - 9.5).sigmoid().squeeze(1), {"argmax": True}, 10),
        (30, lambda total: (total - 9.5).sigmoid(), {"threshold": 0.9}, 12),
        (30, lambda total: total / 30, {"threshold": 0.3}, 10),
        (30, lambda total: total - 4, {"threshold": 0}, 5),
        (5, lambda total: F.gelu(total - 2.5), {"argmax": True}, 3),
        (5, lambda total: F.gelu(total - 2.5).sigmoid(), {"argmax": True}, 3),
        (5, lambda total: F.softplus(total), {"threshold": 3.5}, 4),
    ],
)
def test_a_single_score_or_a_threshold_gives_a_bit(bits, function, options, least):
    module = Composed(lambda x: function(x.sum(1, keepdim=True)))
    net = nandnet.from_torch(module, shape=(bits,), **options)
    assert net.has_only_steps
    assert net.evaluate(np.tri(bits + 1, bits, -1))[:, 0].tolist() == [
        k >= least for k in range(bits + 1)
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "(?s)outputs are not bits.*--argmax.*--threshold"),
        ({"argmax": True, "threshold": 1}, "not both"),
        ({"threshold": float("nan")}, "must be a number"),
        ({"tokens": 0}, "tokens cannot be 0"),
        ({"tokens": "many"}, "tokens cannot be"),
        ({"tokens": 4}, "how many tokens"),
        ({"tokens": 4, "levels": (0, 1)}, "not --one-hot or --levels"),
        ({"one_hot": [2, 3]}, "has 4 inputs, and --one-hot covers 5"),
        ({"one_hot": 1}, "only one value"),
        ({"one_hot": 2, "inputs": ["a"]}, "has 2 inputs"),
    ],
)
def test_options_that_do_not_fit_are_named(options, message):
    with pytest.raises(NandnetError, match=message):
        nandnet.from_torch(nn.Sequential(nn.Linear(4, 2), nn.ELU()), **options)


@pytest.mark.parametrize("name", ["BinaryNet", "binarised convolutions", "difflogic", "one logit"])
def test_the_warning_is_given_only_where_a_sum_can_come_near_0(name):
    """Only the last has real weights, whose 2^40 sums lie far closer together than roundings."""
    module, inputs, _ = prepared(name)
    with warnings.catch_warnings(record=True, action="always") as caught:
        net = nandnet.from_torch(module, shape=inputs.shape[1:], argmax=True, **MODELS[name][2])
    is_close = any(each.category is GuaranteeWarning for each in caught)
    assert is_close == (name == "one logit") == (not net.original.is_exact)


def test_a_batch_norm_whose_threshold_is_on_a_sum_is_warned_of():
    norm = nn.BatchNorm1d(1)
    norm.running_mean[0], norm.running_var[0], norm.bias.data[0] = 14.3, 0.49, -1
    module = Composed(lambda x, f: f((x[:, 1:] * (1 - x[:, :-1])).sum(1, True)), norm)
    norm.eps = 1e-12  # It gives nearly 0 for 15 rising edges, which no sample has.
    with pytest.warns(GuaranteeWarning, match="1 neuron may"):
        net = nandnet.from_torch(module, shape=(30,), threshold=0)
    assert nandnet.compile(net, neurons="nand", opt=0).check.endswith(", in exact arithmetic")


@pytest.mark.slow
@pytest.mark.skipif(not icarus.IS_INSTALLED, reason="Icarus Verilog is not installed")
def test_a_logic_gate_network_becomes_gates_that_are_optimised_proved_and_exported(tmp_path):
    torch.manual_seed(0)
    module, rows = modules.logic_gates(22, 60, 3, 3), torch.randint(2, (40, 22))
    net = nandnet.from_torch(module, shape=(22,), outputs="y", argmax=True)
    assert net.neuron_count < 250  # There are 180 gates, and an XOR takes two neurons.
    small = nandnet.compile(net, neurons="nand", layout="skip", opt=1)
    assert small.check == "proved equal to its source"
    assert small.neuron_count < net.to_netlist().gate_count
    small.export(tmp_path / "gates.v")
    inputs = [{"x": int(row @ 2 ** torch.arange(22))} for row in rows]
    words = icarus.simulate([tmp_path / "gates.v"], small, inputs)
    assert [int(word, 2) for (word,) in words] == module(rows.float()).argmax(1).tolist()


@pytest.mark.parametrize("weights", [[1] * 6, [2, 3, -5, 7, -7], [11, 13, -24]])
@pytest.mark.parametrize("threshold", [-0.5, 0.5])
def test_a_sum_of_0_is_still_0_after_a_division(weights, threshold):
    """Tenths are rounded, even in float64, so that 2/10 + 3/10 - 5/10 need not be 0."""
    matrix = torch.tensor(weights, dtype=torch.float32)
    module = Composed(lambda x: (x @ matrix / 10).sign())
    rows = torch.randint(2, (200, 7, len(weights)), generator=torch.Generator().manual_seed(0))
    net = nandnet.from_torch(module, shape=rows.shape[1:], threshold=threshold, **BIPOLAR)
    assert net.original.is_exact
    assert (net.evaluate(rows.flatten(1)) == (module(2.0 * rows - 1) > threshold).numpy()).all()


def test_a_rare_sum_of_0_that_a_division_blurs_is_warned_of():
    weights = torch.tensor([3.0] * 29 + [-87])
    module = Composed(lambda x: (x.relu() @ weights[:, None] / 10).sign())
    with pytest.warns(GuaranteeWarning, match="may have a sum so near 0"):
        nandnet.from_torch(module, shape=(30,), threshold=-1.5)


@pytest.mark.parametrize("bounds", [(-3e38, 2), (-1e12, 1e12), (-1e15, None), (-50, -40)])
def test_a_bound_that_no_sum_reaches_costs_no_precision(bounds):
    module = Composed(lambda x: (x.sum(1, keepdim=True) / 8 - 1).clamp(*bounds))
    rows = torch.ones(31, 30).tril(-1)
    net = nandnet.from_torch(module, shape=(30,))
    assert net.to_torch()(rows).tolist() == module(rows).tolist()
