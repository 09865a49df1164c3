import importlib
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from nandnet.support.jit import Backend, Ints, ints, kernel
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


@dataclass
class Account:
    payments: Ints
    count: int
    balance: float


@kernel
def pay(account, at):
    account.balance -= account.payments[at] / 2
    account.payments[at] = 0


def pay_all(account):
    while account.count:
        account.count -= 1
        pay(account, account.count)


def test_compiled_code_reads_and_assigns_every_kind_of_field_of_a_record():
    account = Account(payments=ints([3, 4, 5]), count=2, balance=10.0)
    Backend(use_numba=True).run(pay_all, account)
    assert (list(account.payments), account.count, account.balance) == ([0, 0, 5], 0, 6.5)


def test_kernels_compile_where_no_folder_can_be_written(monkeypatch):
    def read_only(*arguments, **options):
        raise PermissionError("read-only file system")

    monkeypatch.setattr("numba.core.caching.tempfile.TemporaryFile", read_only)
    assert state_after_10_000_draws(Backend(use_numba=True)) == 399268537


@pytest.fixture
def start_afresh(tmp_path, monkeypatch):
    """Import and run a kernel as a new process would, with only the cache on disk left over."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "the_kernel.py").write_text(
        "import the_constants\nfrom the_constants import TENS\n"
        "def total(units):\n    return 100 * the_constants.HUNDREDS + 10 * TENS + units\n"
    )

    def run(hundreds, tens):
        (tmp_path / "the_constants.py").write_text(f"HUNDREDS, TENS = {hundreds}, {tens}")
        importlib.invalidate_caches()
        for name in ("the_kernel", "the_constants"):
            sys.modules.pop(name, None)
        return Backend(use_numba=True).run(importlib.import_module("the_kernel").total, 3)

    return run


def test_the_cache_follows_a_constant_in_another_file(start_afresh):
    assert [start_afresh(1, 2), start_afresh(1, 5), start_afresh(4, 5)] == [123, 153, 453]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_made_again(start_afresh, tmp_path, monkeypatch, suffix):
    start_afresh(1, 2)
    [file] = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:100])
    assert [start_afresh(1, 2), start_afresh(1, 2)] == [123, 123]
    monkeypatch.setattr("numba.core.compiler.compile_extra", lambda *_, **__: pytest.fail("missed"))
    assert start_afresh(1, 2) == 123
