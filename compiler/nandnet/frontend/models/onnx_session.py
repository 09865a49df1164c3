"""An ONNX model as onnxruntime runs it."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import onnxruntime
from onnx import ModelProto

from nandnet.frontend.models.coding import InputCoding, ModelOptions
from nandnet.frontend.models.onnx_graph import batch_size, input_types
from nandnet.frontend.models.originals import Original, Tensors
from nandnet.frontend.models.tracer import check_size
from nandnet.support.arrays import Reals
from nandnet.support.errors import NandnetError


def in_onnxruntime(model: ModelProto, given: ModelOptions) -> Original:
    """The session starts with the first call, so that nandnet's own errors come first."""
    types, batch = input_types(model), batch_size(model)
    sizes = {name: math.prod(shape) for name, (shape, _) in types.items()}
    starts = np.cumsum([0, *sizes.values()]).tolist()
    check_size(starts[-1] * (batch or 1))
    names = [each.name for each in model.graph.output]
    coding = InputCoding.of(sizes, given)
    what = "levels" if given.tokens is None else "tokens"
    held = [*coding.levels] if given.tokens is None else [each[-1] for each in coding.groups]
    for name, (_, dtype) in types.items():
        if dtype.kind in "biu" and np.array(held).astype(dtype).tolist() != held:
            raise NandnetError(f"the input `{name}` is {dtype}, which cannot hold the {what}")

    @cache
    def session() -> Any:
        options = onnxruntime.SessionOptions()
        # One thread adds in the same order on any machine.
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        if model.producer_name == "nandnet":  # Optimising thousands of layers takes minutes.
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def call(values: Reals) -> Tensors:
        count = len(values)
        if batch and count < batch:  # A fixed batch is filled with copies.
            values = np.resize(values, (batch, values.shape[1]))
        feeds = {}
        for (name, (shape, dtype)), start in zip(types.items(), starts, strict=False):
            shape = (len(values), *shape[1:]) if len(shape) > 1 else shape
            feeds[name] = values[:, start : start + sizes[name]].reshape(shape).astype(dtype)
        with _as_refusal():
            results = [np.asarray(each) for each in session().run(names, feeds)]
        if any(each.dtype.kind not in "biuf" for each in results):
            raise NandnetError("an output of this model is not a tensor of numbers")
        if len(values) > count:
            results = [_without_copies(each, count, len(values)) for each in results]
        return dict(zip(names, results, strict=True))

    has_batch = all(len(shape) > 1 for shape, _ in types.values())
    return Original(
        runtime="onnxruntime",
        call=call,
        inputs=coding,
        argmax=given.argmax,
        threshold=given.threshold,
        batch=(batch or Original.batch) if has_batch else 1,
    )


def _without_copies(result: Any, count: int, batch: int) -> Any:
    if result.shape[:1] != (batch,) or not np.allclose(
        result[count:], result[:-count], rtol=1e-3, atol=1e-5, equal_nan=True
    ):
        raise NandnetError("this model works across the batch, which must stay the first axis")
    return result[:count]


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # onnxruntime's errors share no narrower class.
        cause = str(error).strip().partition("\n")[0].rpartition(" : ")[2]
        cause = re.sub(r"^\S+:\d+ .*\) (?=[A-Z])", "", cause)  # Where in its own source it failed.
        raise NandnetError(f"onnxruntime cannot run this model: {cause}") from None
