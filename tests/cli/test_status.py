"""However a command ends, status 1 means "different", and no file is left half written."""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

NANDNET = [sys.executable, "-m", "nandnet"]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /dev/full")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def nandnet(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.run([*NANDNET, *arguments], **streams | options, check=False)


def test_a_full_disk_is_an_error_and_writes_nothing():
    with Path("/dev/full").open("w") as full:
        done = nandnet("compile", "-e", "a", "-O0", "--no-diagram", stdout=full)
    assert (done.returncode, done.stderr) == (2, b"error: no space left on device\n")
    assert list(Path().iterdir()) == []


def test_a_reader_that_has_left_ends_the_command_quietly_and_its_files_are_kept():
    reader, writer = os.pipe()
    os.close(reader)
    unbuffered = os.environ | {"PYTHONUNBUFFERED": "1"}
    done = nandnet("compile", "-e", "a", "-O0", "--no-diagram", stdout=writer, env=unbuffered)
    os.close(writer)
    assert (done.returncode, done.stderr) == (128 + signal.SIGPIPE, b"")
    assert [path.name for path in Path().iterdir()] == ["circuit.npz"]


def test_a_verdict_needs_no_stream_to_write_to():
    command = shlex.join([*NANDNET, "verify", "-e", "a", "-e", "a | a"])
    assert subprocess.run(f"{command} >&- 2>/dev/full", shell=True, check=False).returncode == 0


def test_redirected_results_are_utf_8_whatever_the_console_uses():
    Path("t.bench").write_text("INPUT(α)\nOUTPUT(y)\ny = NOT(α)\n", encoding="utf-8")
    done = nandnet("table", "t.bench", "--csv", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stdout.decode()) == (0, "α,y\n0,1\n1,0\n")


def test_being_terminated_leaves_no_temporary_file():
    command = [*NANDNET, "run", "-e", "a", "-i", "-", "-o", "results.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while not any(Path().iterdir()) and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("crash", "status", "text"),
    [(KeyError, 4, "Traceback"), (EOFError, 4, "EOFError"), (MemoryError, 2, "not enough memory")],
)
def test_a_crash_is_not_taken_for_a_difference(cli, monkeypatch, crash, status, text):
    def fail(*_, **__):
        raise crash

    monkeypatch.setattr("nandnet.verify", fail)
    done = cli("verify", "-e", "a", "-e", "a")
    assert done.status == status
    assert text in done.err


@pytest.mark.parametrize("module", ["numpy", "typer", "nandnet.cli.table", "lark"])
def test_ctrl_c_during_an_import_shows_no_traceback(module):
    script = f"""if True:
        import runpy, signal, sys
        signal.signal(signal.SIGINT, signal.default_int_handler)
        class Interrupter:
            def find_spec(name, *_):
                if name == {module!r}:
                    signal.raise_signal(signal.SIGINT)
        sys.meta_path.insert(0, Interrupter)
        runpy.run_module("nandnet", run_name="__main__")
    """
    done = subprocess.run([sys.executable, "-c", script, "table", "-e", "a"], capture_output=True)
    assert (done.stdout, done.stderr) == (b"", b"")
    assert done.returncode in (128 + signal.SIGINT, -signal.SIGINT)  # A shell shows both as 130.
