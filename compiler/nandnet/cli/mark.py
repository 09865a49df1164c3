"""`nandnet mark`."""

import csv
import io
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from nandnet.api.marks import DEFAULT_TIMEOUT, Mark, Requirement, mark_against
from nandnet.cli.arguments import AsJson, positional
from nandnet.cli.destinations import check_destination
from nandnet.cli.sources import SourceOptions, takes_sources
from nandnet.cli.terminal import as_assignments, note, show_notes
from nandnet.ir import distinct_names
from nandnet.support.csv_reader import CSV_SUFFIXES, heading, open_sheet
from nandnet.support.errors import NandnetError, counted, printable
from nandnet.support.files import read_bytes, replacing
from nandnet.support.numerals import is_number

_OURS = [*asdict(Mark(verdict="right"))]

_Answer = tuple[str | Path, dict[str, str]]
"""With the columns that are carried through."""


@takes_sources()
def command(
    sources: SourceOptions,
    files: Annotated[
        list[str] | None,
        positional(
            "KEY ANSWERS...", "The key, then files, folders, or a CSV with a column `answer`."
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE.csv", help="Where to write.")
    ] = None,
    require: Annotated[
        Requirement | None,
        typer.Option(help="A minimal sum of products or product of sums, or only NANDs or NORs."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time for each answer.")
    ] = DEFAULT_TIMEOUT,
    as_json: AsJson = False,
) -> None:
    """Mark a class's answers against a key: right, wrong or unreadable, and why.

    \b
    Examples:
      nandnet mark -e "F(A,B,C) = m(3,5,6,7)" class.csv -o marks.csv
      nandnet mark key.bool handed_in/ --require sop
    """
    files = files or []
    check_destination(output, (".json",) if as_json else (".csv",))
    source = sources.only(files[: not sources.expressions])
    show_notes(key := sources.circuit(source))
    key_file = None if isinstance(source, str) else source[0]
    paths = map(Path, files[not sources.expressions :])
    answers = [each for path in paths for each in _answers(path, [key_file, output])]
    if not answers:
        raise NandnetError("there are no answers", hint="name files, a folder, or a CSV file")
    marks = mark_against(key, key_file, [answer for answer, _ in answers], require, timeout)
    rows = [given | asdict(mark) for (_, given), mark in zip(answers, marks, strict=True)]
    text = json.dumps(rows, indent=2) + "\n" if as_json else _as_csv(rows)
    if output:
        with replacing(output) as scratch:
            # With the mark, Excel reads the file as UTF-8.
            scratch.write_text(text, "utf-8" if as_json or text.isascii() else "utf-8-sig")
    else:
        print(*map(printable, text.splitlines()), sep="\n")
    tally = [f"{n:,} {verdict}" for verdict, n in Counter(x.verdict for x in marks).most_common()]
    (print if output else note)(f"{counted(len(marks), 'answer')}: {', '.join(tally)}")


def _answers(path: Path, skipped: list[Path | None]) -> Iterator[_Answer]:
    """In a folder, a CSV file is one answer: a truth table or a state table."""
    if path.is_dir():
        ours = {each.resolve() for each in skipped if each}
        for file in sorted(path.rglob("*")):
            is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if file.is_file() and not is_hidden and file.resolve() not in ours:
                yield file, {"file": str(file)}
    elif path.suffix.lower() in CSV_SUFFIXES:
        with open_sheet(path, ["answer"]) as sheet:
            at, names = sheet.column("answer"), distinct_names(sheet.names, _OURS)
            if len(names) == 1:  # Then no comma or semicolon parts two cells.
                sheet.delimiter = "\t"
            for row in (row for block in sheet.blocks() for row in zip(*block.cells, strict=True)):
                yield row[at], dict(zip(names, row, strict=True))
    else:
        if not path.exists():
            read_bytes(path)  # A slip of the teacher's, and no student's.
        yield path, {"file": str(path)}


def _as_csv(rows: list[dict[str, object]]) -> str:
    """What a spreadsheet would run as a formula is marked as text."""

    def cell(value: object) -> str:
        if isinstance(value, tuple):
            value = "; ".join(" ".join(as_assignments(cycle)) for cycle in value)
        text = "" if value is None else str(value)
        is_safe = is_number(text) or heading(text.lstrip()) == text.lstrip()
        return text if is_safe else f"'{text}"

    names = [*dict.fromkeys(name for row in rows for name in row if name not in _OURS), *_OURS]
    lines: list[Sequence[object]] = [names, *([row.get(name) for name in names] for row in rows)]
    csv.writer(sheet := io.StringIO(), lineterminator="\n").writerows(map(cell, x) for x in lines)
    return sheet.getvalue()
