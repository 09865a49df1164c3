"""Marking a class of 300, and a Nand2Tetris computer running its program.

The course asks that solutions stay unpublished, so the chips are your own: name their folder, which
must also hold ComputerMax.tst and its files, in NANDNET_CHIPS.
"""

import os
import random
from pathlib import Path

from benchmarks.measuring import (
    cpu_seconds,
    in_fresh_process,
    peak_megabytes,
    print_header,
    print_row,
)

import nandnet

MINTERMS = (0, 2, 3, 5, 7, 8, 9, 10, 11, 13, 15)


def product_of(row):
    return "".join(
        name + "'" * (bit == "0") for name, bit in zip("ABCD", f"{row:04b}", strict=True)
    )


def mark_a_class():
    """All the answers differ. A third lack a term, and a tenth are cut off."""
    shuffled, answers, expected = random.Random(0).sample, [], []
    for number in range(300):
        verdict = "unreadable" if number % 10 == 0 else "wrong" if number % 3 == 0 else "right"
        terms = shuffled(MINTERMS, len(MINTERMS) - (verdict == "wrong"))
        text = " + ".join(map(product_of, terms)) + " +" * (verdict == "unreadable")
        answers.append(text.lower() if number % 2 else text)
        expected.append(verdict)
    marks = nandnet.mark(f"F(A, B, C, D) = m{MINTERMS}", answers)
    assert [mark.verdict for mark in marks] == expected
    return cpu_seconds(), peak_megabytes()


def run_a_script(path):
    assert nandnet.test(path)
    return cpu_seconds(), peak_megabytes()


def main():
    print_header("Job", "Seconds", "Peak MB")
    jobs = {"marking 300 answers": (mark_a_class,)}
    if folder := os.environ.get("NANDNET_CHIPS"):
        jobs["ComputerMax.tst"] = run_a_script, Path(folder) / "ComputerMax.tst"
    for name, job in jobs.items():
        seconds, megabytes = in_fresh_process(*job)
        print_row(name, f"{seconds:.1f}", round(megabytes))


if __name__ == "__main__":
    main()
