"""`medner tag` beside `nlp.pipe`, for speed and peak memory: python -m benchmarks.files MODEL"""

import argparse
import json
import shutil
import tempfile
from collections import deque
from functools import partial
from html import escape
from itertools import cycle, islice
from pathlib import Path

import pyarrow as pa
import xlwt
from openpyxl import Workbook
from pyarrow import parquet
from spacy.language import Language

from medner_spacy.io.reading import TableOptions
from medner_spacy.io.writers.text import csv_line
from medner_spacy.pipelines.loading import load_pipeline
from medner_spacy.tagging.run import tag
from medner_spacy.util.shipped import shipped

from .processes import seconds_and_megabytes
from .timing import best_seconds, print_table

# Each input with the output that it is timed with.
CASES = [
    ("notes.jsonl", ".jsonl"),
    ("notes.csv", ".csv"),
    ("notes.parquet", ".parquet"),
    ("notes.xlsx", ".xlsx"),
    ("notes.xls", ".csv"),
    ("page.xls", ".csv"),
    ("notes.jsonl", ".spacy"),
    ("notes.jsonl", ".html"),
    ("texts", ".csv"),
]
OLD_SHEET_ROWS = 65_535


def make_notes(count: int) -> list[dict[str, str]]:
    """The sample corpus over and over, numbered so that no two texts are equal."""
    lines = (shipped("assets") / "sample.jsonl").read_bytes().splitlines()
    return [
        {"id": f"{number:07}", "board": note["register"], "text": f"{number}. {note['text']}"}
        for number, note in enumerate(islice(cycle(map(json.loads, lines)), count))
    ]


def write_old_workbook(rows: list[list[str]], path: Path) -> None:
    workbook = xlwt.Workbook()
    for start in range(1, len(rows), OLD_SHEET_ROWS):
        sheet = workbook.add_sheet(str(start))
        for number, row in enumerate([rows[0], *rows[start : start + OLD_SHEET_ROWS]]):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell)
    workbook.save(str(path))


def write_inputs(notes: list[dict[str, str]], folder: Path) -> None:
    (folder / "texts").mkdir(parents=True)
    with (folder / "notes.jsonl").open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(note, ensure_ascii=False) + "\n" for note in notes)
    rows = [list(notes[0]), *(list(note.values()) for note in notes)]
    (folder / "notes.csv").write_bytes("".join(map(csv_line, rows)).encode("gb18030"))
    parquet.write_table(pa.Table.from_pylist(notes), folder / "notes.parquet")
    sheet = (workbook := Workbook(write_only=True)).create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(folder / "notes.xlsx")
    write_old_workbook(rows, folder / "notes.xls")
    cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    page = "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"
    (folder / "page.xls").write_bytes(page.encode())
    for note in notes:
        (folder / "texts" / f"{note['id']}.txt").write_bytes(note["text"].encode())


def tag_file(nlp: Language, source: Path, suffix: str) -> None:
    output = source.with_name(f"tagged{suffix}")
    tag([source], output, nlp, TableOptions(), lambda message: None, overwrite=True)


def peak_megabytes(model: str, source: Path, suffix: str) -> str:
    """Of the command's largest process."""
    output = source.with_name(f"peak{suffix}")
    _, peak = seconds_and_megabytes("tag", source, "-o", output, "--model", model)
    shutil.rmtree(output) if output.is_dir() else output.unlink()
    return f"{peak:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--notes", type=int, default=10_000, help="memory also takes ten times it")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["speed", "memory"])
    args = parser.parse_args()
    names = [f"{source} → {suffix}" for source, suffix in CASES]
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        write_inputs(notes := make_notes(args.notes), small)
        if args.only != "memory":
            nlp, texts = load_pipeline(args.model), [note["text"] for note in notes]
            seconds = best_seconds(
                lambda: deque(nlp.pipe(iter(texts)), maxlen=0),
                *(partial(tag_file, nlp, small / source, suffix) for source, suffix in CASES),
                rounds=args.rounds,
            )
            characters = sum(map(len, texts))
            print_table(
                [f"{len(texts):,} notes", "characters a second", "of nlp.pipe's rate"],
                (
                    [name, f"{characters / taken:,.0f}", f"{seconds[0] / taken:.0%}"]
                    for name, taken in zip(["nlp.pipe", *names], seconds, strict=True)
                ),
            )
        if args.only != "speed":
            write_inputs(make_notes(10 * args.notes), large)
            print()
            print_table(
                ["peak memory (MB)", f"{args.notes:,} notes", f"{10 * args.notes:,} notes"],
                (
                    [
                        name,
                        *(peak_megabytes(args.model, f / source, suffix) for f in (small, large)),
                    ]
                    for name, (source, suffix) in zip(names, CASES, strict=True)
                ),
            )


if __name__ == "__main__":
    main()
