import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from nandnet.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run a command in this process, in an empty folder: `cli("table", "-e", "a & b")`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def circuits():
    """The folder of public benchmark circuits."""
    folder = os.environ.get("NANDNET_CIRCUITS")
    if not folder:
        pytest.skip("NANDNET_CIRCUITS does not name a folder of public circuits")
    return Path(folder).resolve()
