"""A Llama's forward pass as transformers defines it, on the weights as they are written."""

from collections.abc import Sequence

import numpy as np
from ml_dtypes import bfloat16
from numpy.typing import NDArray
from scipy.special import expit, softmax

from nandnet.export.llama.transformer import HEAD_SIZE, NORM_EPSILON, ROPE_BASE, Llama

_Floats = NDArray[np.float32]


def next_token_probabilities(
    model: Llama, texts: Sequence[Sequence[int]], dtype: type
) -> list[_Floats]:
    """(positions, tokens) for each text. Sums are taken in float32, and each result is rounded."""
    weights = {
        name.removesuffix(".weight"): each.astype(np.float32)
        for name, each in model.tensors.items()
    }
    for each in weights.values():
        each.data = each.data.astype(bfloat16).astype(np.float32)
    ends = np.cumsum([len(text) for text in texts])[:-1]
    positions = np.concatenate([np.arange(len(text)) for text in texts])
    angles = np.outer(positions, np.tile(ROPE_BASE ** -np.arange(0, 1, 2 / HEAD_SIZE), 2))[:, None]

    def rounded(values: NDArray[np.floating]) -> _Floats:
        return values.astype(dtype).astype(np.float32)

    def linear(name: str, values: _Floats) -> _Floats:
        return rounded(values @ weights[name].T)

    def norm(name: str, values: _Floats) -> _Floats:
        scale = 1 / np.sqrt((values**2).mean(axis=1, keepdims=True) + NORM_EPSILON)
        return rounded(weights[name].toarray() * rounded(values * scale))

    def rotated(values: _Floats) -> _Floats:
        heads = values.reshape(len(values), -1, HEAD_SIZE)
        first, second = np.split(heads, 2, axis=2)
        turned = np.concatenate([-second, first], axis=2) * rounded(np.sin(angles))
        return rounded(rounded(heads * rounded(np.cos(angles))) + rounded(turned))

    def attended(queries: _Floats, keys: _Floats, values: _Floats) -> _Floats:
        found = np.empty_like(queries)
        for at, heads in enumerate(queries):
            scores = rounded(heads @ keys[: at + 1, 0].T) / np.float32(HEAD_SIZE**0.5)
            found[at] = rounded(softmax(scores, axis=1)) @ values[: at + 1]
        return rounded(found.reshape(len(found), -1))

    stream = weights["model.embed_tokens"][np.concatenate(texts)].toarray()
    for block in (f"model.layers.{k}" for k in range(model.shape.blocks)):
        if weights[f"{block}.self_attn.o_proj"].nnz:  # Otherwise attention adds 0.
            normed = norm(f"{block}.input_layernorm", stream)
            q, k, v = (linear(f"{block}.self_attn.{name}_proj", normed) for name in "qkv")
            found = map(attended, *(np.split(each, ends) for each in (rotated(q), rotated(k), v)))
            stream = rounded(stream + linear(f"{block}.self_attn.o_proj", np.vstack([*found])))
        normed = norm(f"{block}.post_attention_layernorm", stream)
        gate, up = (linear(f"{block}.mlp.{name}_proj", normed) for name in ("gate", "up"))
        hidden = rounded(rounded(gate * expit(gate)) * up)
        stream = rounded(stream + linear(f"{block}.mlp.down_proj", hidden))
    return np.split(softmax(linear("lm_head", norm("model.norm", stream)), axis=1), ends)
