import numpy as np
import pytest

from nandnet.support.jit import Backend
from nandnet.support.lehmer import new_generator, random_below


def new_drawing_function():
    """A function is compiled once in a process, so each test needs its own."""

    def draw(generator, count):
        for _ in range(count):
            random_below(generator, 6)

    return draw


def state_after_10_000_draws(backend):
    generator = backend.data(new_generator())
    backend.run(new_drawing_function(), generator, 10_000)
    return np.asarray(generator).item()


@pytest.mark.parametrize("use_numba", [False, True])
def test_the_generator_is_the_minstd_rand_of_the_cpp_standard(use_numba):
    assert state_after_10_000_draws(Backend(use_numba)) == 399268537


def test_kernels_compile_where_no_folder_can_be_written(monkeypatch):
    def read_only(*arguments, **options):
        raise PermissionError("read-only file system")

    monkeypatch.setattr("numba.core.caching.tempfile.TemporaryFile", read_only)
    assert state_after_10_000_draws(Backend(use_numba=True)) == 399268537
