"""PyTorch modules as people write them, for the tests and for benchmarks/models.py."""

import warnings

import torch
from torch import nn
from torch.nn import functional as F


class Transformer(nn.Module):
    """One layer. It scores the token that follows the last."""

    def __init__(self, tokens, places=2, width=32):
        super().__init__()
        self.embed = nn.Embedding(tokens, width)
        self.places = nn.Parameter(torch.randn(places, width))
        self.layer = nn.TransformerEncoderLayer(width, 4, 4 * width, dropout=0, batch_first=True)
        self.unembed = nn.Linear(width, tokens)

    def forward(self, x):
        return self.unembed(self.layer(self.embed(x) + self.places)[:, -1])


def straight_through(x):
    return x + (x.sign() - x).detach()


class Sign(nn.Module):
    def forward(self, x):
        return straight_through(x)


class BinaryLinear(nn.Linear):
    def forward(self, x):
        return F.linear(x, straight_through(self.weight), self.bias)


class BinaryConv(nn.Conv2d):
    def forward(self, x):
        return self._conv_forward(x, straight_through(self.weight), self.bias)


class DataLinear(nn.Linear):
    """It binarises through `.data`, and keeps its real weights aside, as BinaryNet does."""

    def forward(self, x):
        if x.size(1) != 784:
            x.data = x.data.sign()
        self.weight.real_values = getattr(self.weight, "real_values", self.weight.data.clone())
        self.weight.data = self.weight.real_values.sign()
        sums = F.linear(x, self.weight)
        sums += self.bias.view(1, -1).expand_as(sums)
        return sums


def binarised_convolutions(side, channels, hidden, classes):
    def block(before, after):
        convolution = BinaryConv(before, after, 3, padding=1, bias=False)
        return convolution, nn.MaxPool2d(2), nn.BatchNorm2d(after), nn.Hardtanh(), Sign()

    return nn.Sequential(
        *block(1, channels),
        *block(channels, 2 * channels),
        nn.Flatten(),
        BinaryLinear(2 * channels * (side // 4) ** 2, hidden, bias=False),
        *(nn.BatchNorm1d(hidden), nn.Hardtanh(), Sign()),
        *(BinaryLinear(hidden, classes, bias=False), nn.BatchNorm1d(classes)),
    )


def with_statistics(module, inputs):
    """In `eval` mode, with each batch normalisation as training on these inputs might leave it."""
    for each in module.modules():
        if isinstance(each, nn.modules.batchnorm._BatchNorm):
            each.momentum = None
            nn.init.normal_(each.weight, 1, 0.6)
            nn.init.normal_(each.bias, 0, 0.3)
    with torch.no_grad():
        module.train()(inputs)
    return module.eval()


class Gates(nn.Module):
    """Each gate reads two fixed inputs, and has a score for each of the 16 functions of them.

    difflogic adds up all 16 as polynomials. torchlogix first `gathers` their four coefficients.
    """

    def __init__(self, inputs, gates, gathers=True):
        super().__init__()
        self.scores, self.gathers = nn.Parameter(torch.randn(gates, 16)), gathers
        self.register_buffer("sources", (torch.randperm(2 * gates) % inputs).view(2, gates))
        none, only_b, only_a, both = torch.arange(16) >> torch.arange(3, -1, -1)[:, None] & 1
        terms = [none, only_a - none, only_b - none, both - only_a - only_b + none]
        self.terms = torch.stack(terms, dim=1).tolist()

    def forward(self, x):
        chosen = F.one_hot(self.scores.argmax(-1), 16).float()
        weights = self.scores.softmax(-1) if self.training else chosen
        if self.gathers:
            a, b = (pairs := x[:, self.sources])[:, 0], pairs[:, 1]
            terms = zip((weights @ torch.tensor(self.terms).float()).T, (a * 0 + 1, a, b, a * b))  # noqa: B905
            return sum(torch.einsum("n,bn->bn", *each) for each in terms)
        a, b = x[..., self.sources[0]], x[..., self.sources[1]]
        total = torch.zeros_like(a)
        for k, (one, of_a, of_b, of_both) in enumerate(self.terms):
            total = total + weights[..., k] * (one + of_a * a + of_b * b + of_both * a * b)
        return total


class GroupSum(nn.Module):
    def __init__(self, classes, temperature):
        super().__init__()
        self.classes, self.temperature = classes, temperature

    def forward(self, x):
        return x.reshape(*x.shape[:-1], self.classes, -1).sum(-1) / self.temperature


def logic_gates(inputs, width, depth, classes, gathers=True):
    layers = [Gates(width if k else inputs, width, gathers) for k in range(depth)]
    return nn.Sequential(*layers, GroupSum(classes, 10 / 3)).eval()


def exported(module, example, path, *, dynamo):
    """With a batch of any size, and otherwise as each of the two exporters does by default."""
    any_batch = (
        {"dynamic_shapes": ({0: "batch"},)} if dynamo else {"dynamic_axes": {"x": {0: "batch"}}}
    )
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module, (example,), path, dynamo=dynamo, input_names=["x"], verbose=False, **any_batch
        )
    return path
