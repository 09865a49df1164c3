import math

import pytest

from nandnet.runtime import engine, evaluator, gates, matrices


@pytest.fixture(params=["interpreter", "kernel", "matrices"])
def every_way(request, monkeypatch):
    """Force each way of evaluating in turn, with chunks so small that every batch has several."""
    monkeypatch.setattr(engine, "_SECONDS_TO_CALL_A_KERNEL", 0)
    loading = -math.inf if request.param == "kernel" else math.inf
    monkeypatch.setattr(engine, "_SECONDS_TO_LOAD_LLVM", loading)
    monkeypatch.setattr(engine, "_LEAST_WORK", 1)
    monkeypatch.setattr(engine, "_CHUNK_WORDS", 1)
    monkeypatch.setattr(gates, "_CHUNK_BITS", 1 << 12)
    monkeypatch.setattr(gates, "_CHUNK_INTEGERS", 1)
    monkeypatch.setattr(matrices, "_CHUNK_ACTIVATIONS", 1 << 18)
    if request.param == "matrices":
        monkeypatch.setattr(evaluator, "suits_gates", lambda _model: False)
