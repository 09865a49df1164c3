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


def test_what_cannot_be_read_is_named():
    with pytest.raises(nandnet.NandnetError, match=r"Conv in node `/0/Conv`"):
        nandnet.from_torch(nn.Sequential(nn.Conv1d(1, 1, 2)), shape=(1, 4))
    with pytest.raises(nandnet.NandnetError, match="shape="):
        nandnet.from_torch(nn.Linear(3, 1), shape=(4,))


@pytest.mark.parametrize("neurons", ["nand", "relu"])
def test_a_module_in_the_skip_layout_comes_back(neurons):
    text = "s = a ^ b ^ c; t = a & b | c"
    module = nandnet.compile(text, neurons=neurons, layout="skip", opt=0).to_torch()
    assert nandnet.verify(nandnet.from_torch(module, inputs=[*"abc"], outputs=[*"st"]), text)
