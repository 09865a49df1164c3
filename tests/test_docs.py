"""Runs the README and the docs, each page from top to bottom in a folder of its own.

    ```console        each `$ command` runs in a shell, and must print what follows it
    ```pycon          a doctest; a page's Python blocks share their variables
    ```python         runs as it is
    ```bool           must compile
    ```csv data.csv   any block with a file name after its language is written to that file
    ```text           is not run
    ```sh             set-up commands, which must be targets of the Makefile or pip installs

`...` in expected output stands for any text. A page that imports an OPTIONAL library needs it.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

import nandnet

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OPTIONAL = {"maraboupy", "nnsight", "torch", "transformers"}
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(text):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for step in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        done = subprocess.run(
            command,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | {"PATH": path},
        )
        matches = doctest.OutputChecker().check_output(expected, done.stdout, FLAGS)
        assert matches, f"$ {command}\n{done.stdout}"
        assert done.returncode == 0 or expected.strip() not in ("", "..."), done.stdout


def run_doctest(text, variables):
    test = doctest.DocTestParser().get_doctest(text, variables, "block", None, 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False)
    assert result.attempted
    assert not result.failed
    variables.update(test.globs)


def check_set_up(text):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    for line in text.splitlines():
        words = line.split()
        is_a_target = words[0] == "make" and words[1] in targets
        assert is_a_target or words[:2] in (["pip", "install"], ["nandnet", "play"])


@pytest.mark.parametrize(
    "page",
    [pytest.param(x, marks=[pytest.mark.slow] * (x.parent.name == "guides")) for x in PAGES],
    ids=lambda page: page.name,
)
def test_the_examples_on_a_page_do_what_it_says(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    for library in OPTIONAL.intersection(re.findall(r"(?:import|from) (\w+)", text)):
        pytest.importorskip(library)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    script = types.ModuleType("page")
    monkeypatch.setitem(sys.modules, "page", script)
    for language, file, block in BLOCK.findall(text):
        if file and Path(file).exists():
            assert block in Path(file).read_text(encoding="utf-8"), f"{file} differs"
        elif file:
            Path(file).write_text(block, encoding="utf-8")
        elif language == "console":
            run_console(block)
        elif language == "pycon":
            run_doctest(block, vars(script))
        elif language == "python":
            exec(block, vars(script))
        elif language == "bool":
            nandnet.parse(block)
        elif language == "sh":
            check_set_up(block)
        else:
            assert language == "text", block


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """The name that GitHub gives each heading."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", prose_of(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
