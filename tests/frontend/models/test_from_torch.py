from itertools import product

import numpy as np
import pytest

import nandnet

torch = pytest.importorskip("torch")
nn = torch.nn


class Binarised(nn.Module):
    """With the straight-through estimator and the `view` that such networks are written with."""

    def __init__(self):
        super().__init__()
        self.first, self.norm, self.last = nn.Linear(24, 8), nn.BatchNorm1d(8), nn.Linear(8, 3)

    def forward(self, x):
        z = nn.functional.linear(x.view(x.size(0), -1), self.first.weight.sign(), self.first.bias)
        z = self.norm(z)
        hidden = nn.functional.dropout(z + (z.sign() - z).detach(), training=self.training)
        return self.last(hidden).log_softmax(1)


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
def test_a_binarised_module_gives_its_own_classes_and_stays_in_training():
    torch.manual_seed(0)
    module, bits = Binarised(), np.random.default_rng(0).integers(0, 2, (300, 24))
    values = torch.tensor(2.0 * bits - 1).float().view(-1, 4, 6)
    module(values)  # This moves the running statistics.
    net = nandnet.from_torch(module, shape=(4, 6), levels=(-1, 1), argmax=True)
    assert module.training
    assert (net.evaluate(bits) @ [1, 2]).tolist() == module.eval()(values).argmax(1).tolist()
    assert (net.layout, set(abs(net.layers[0].weights.data))) == ("layered", {1})


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
def test_a_relu_module_is_shown_wrong_where_it_is_wrong():
    torch.manual_seed(0)
    module = nn.Sequential(nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 3))
    net = nandnet.from_torch(module, inputs={"a": 2, "b": 2}, outputs="y", argmax=True)
    a, b = nandnet.verify(net, "module m(a[2], b[2]) -> (y[2]) { y = (a + b) % 3 }").inputs.values()
    assert module(torch.tensor([a & 1, a >> 1, b & 1, b >> 1]).float()).argmax() != (a + b) % 3


def test_what_cannot_be_read_is_named(capfd):
    with pytest.raises(nandnet.NandnetError, match=r"Elu in node `.*0/Elu`"):
        nandnet.from_torch(nn.Sequential(nn.ELU()), shape=(24,))
    with pytest.raises(nandnet.NandnetError, match="cannot export"):
        nandnet.from_torch(Forward(torch.special.i0), shape=(24,))
    assert capfd.readouterr() == ("", "")
    with pytest.raises(nandnet.NandnetError, match="shape="):
        nandnet.from_torch(nn.Linear(3, 1), shape=(4,))


@pytest.mark.parametrize("neurons", ["nand", "relu"])
def test_a_module_in_the_skip_layout_comes_back(neurons):
    text = "s = a ^ b ^ c; t = a & b | c"
    module = nandnet.compile(text, neurons=neurons, layout="skip", opt=0).to_torch()
    assert nandnet.verify(nandnet.from_torch(module, inputs=[*"abc"], outputs=[*"st"]), text)


class Forward(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def total(x):
    return x @ torch.ones(x.shape[1], 1)


def binarised_through_data(x):
    h = total(x) - 0.5
    h.data = h.data.sign()
    return h > 0.75


def clipped_through_data(x):
    h = x[:, :1] - x[:, 1:2]
    h.data.clamp_(min=0)
    return h > -0.5


def clipped_through_a_view(x):
    h = x[:, :1] - x[:, 1:2]
    h.view(-1).relu_()
    return h > -0.5


def branching_on_a_copy(x):
    copy = torch.zeros(len(x), 1)
    copy[:] = x[:, 1:2]
    return x[:, :1] < 0.5 if copy.sum() > 0 else x[:, :1] > 0.5


UNTRACED = {
    "uses the size": lambda x: total(x) > len(x[:, 1].nonzero()) + 0.5,
    "size of a tensor": lambda x: x[:, :1] < 0.5 if x[x > 0].numel() == 2 else x[:, :1] > 0.5,
    "branches on a": branching_on_a_copy,
    "in place through": clipped_through_data,
    "through a view": clipped_through_a_view,
    "branches on a value": lambda x: x[:, :1] < 0.5 if x[0, 1] > 0 else x[:, :1] > 0.5,
    "with `item`": lambda x: total(x) - x.max().item() > 0.5,
    "with `numpy`": lambda x: torch.from_numpy(x.numpy()[:, :1]) + x[:, 1:2] > 0.5,
    "to bool": lambda x: ((x[:, :1] > 0) + (x[:, 1:2] > 0)).float() > 1.5,
    "to uint8": lambda x: (x[:, :1] > 0).byte() - (x[:, 1:2] > 0).byte() > 0,
    "ReduceMin": lambda x: x - x.min() > 0.5,
}


@pytest.mark.parametrize("cause", UNTRACED)
def test_what_a_trace_gets_wrong_is_run_if_narrow_and_named_if_wide(cause):
    module, rows = Forward(UNTRACED[cause]), torch.tensor([*product((0.0, 1.0), repeat=3)])
    expected = torch.cat([module(row[None]) for row in rows])
    assert nandnet.from_torch(module, shape=(3,)).evaluate(rows).tolist() == expected.tolist()
    with pytest.raises(nandnet.NandnetError, match=cause):
        nandnet.from_torch(module, shape=(30,))


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
@pytest.mark.parametrize(
    ("bits", "function"),
    [
        (10, lambda x: total(x) / 10 > 0.5),
        (30, lambda x: total(x) / 30 > 0.7),
        (30, lambda x: total(2 * x - 1) / 30 >= 0.2),
        (30, lambda x: total(x[:, :10]) / 10 < 0.3),
        (30, lambda x: (total(x) / 30 - 0.5).sign() > 0),
        (30, lambda x: total(x) + 1e-10 > 0),
        (30, binarised_through_data),
        (30, lambda x: (total(x) - 9).clamp(-1, 1) >= 1),
        (30, lambda x: (total(x) - 9).clamp(0, 1) >= 0),
        (30, lambda x: (0.1 * x.view(-1, 3, 10).sum(2)).amax(1, keepdim=True) * -2 > -0.9),
        (30, lambda x: x.sum(1, keepdim=True).relu_() > 7),
    ],
)
def test_a_sum_on_its_threshold_falls_as_it_does_in_pytorch(bits, function):
    rows = torch.ones(bits + 1, bits).tril(-1)
    net = nandnet.from_torch(Forward(function), shape=(bits,))
    assert net.evaluate(rows).tolist() == function(rows).tolist()
    assert net.check.startswith("against PyTorch")


def test_a_random_module_is_refused():
    with pytest.raises(nandnet.NandnetError, match="is random"):
        nandnet.from_torch(Forward(lambda x: nn.functional.dropout(x, 1e-9) > 0.5), shape=(1,))


def test_a_narrow_module_may_have_any_layers():
    torch.manual_seed(1)
    module = nn.Sequential(nn.Linear(5, 8), nn.LayerNorm(8), nn.GELU(), nn.Linear(8, 3))
    rows = torch.tensor([*product((0, 1), repeat=5)])
    classes = nandnet.from_torch(module, levels=(-1, 1), argmax=True).evaluate(rows) @ [1, 2]
    assert classes.tolist() == module(2.0 * rows - 1).argmax(1).tolist()
    assert len(set(classes)) > 1


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
def test_a_pruned_module_is_read_and_later_training_changes_no_answer():
    from torch.nn.utils import prune

    linear = prune.identity(nn.Linear(24, 2), "weight")
    found = nandnet.solve(net := nandnet.from_torch(linear, argmax=True), {"class": 1})
    linear.bias.data[0] = 1000
    assert found
    assert nandnet.solve(net, {"class": 1}) == found


@pytest.mark.filterwarnings("ignore::nandnet.GuaranteeWarning")
def test_inference_mode_and_a_relu_in_place_do_not_stop_a_trace():
    with torch.inference_mode():
        module = nn.Sequential(nn.Linear(24, 4), nn.ReLU(inplace=True), nn.Linear(4, 2))
        assert nandnet.from_torch(module).layer_sizes.tolist() == [4, 2]
