"""Every command but those that train, from process start: python -m benchmarks.commands MODEL"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from medner_spacy.util.shipped import shipped

from .timing import print_table

# Each may read what an earlier one wrote.
COMMANDS = {
    "--help": "--help",
    "tag": "tag notes.csv --model MODEL -o tagged.csv",
    "tag, to Excel": "tag notes.csv --model MODEL -o tagged.xlsx",
    "tag, to a DocBin": "tag notes.csv --model MODEL -o tagged.spacy",
    "stats": "stats tagged.csv -o stats.html",
    "table": "table tagged.csv --by patient -o patients.xlsx",
    "review": "review notes.csv --model MODEL -o review.jsonl",
    "code": "code cells.csv --terms names.csv -o coded.csv",
    "concepts": "concepts MODEL names.csv -o with-concepts",
    "dictionary": "dictionary MODEL terms.csv -o with-terms",
    "convert": "convert corpus.jsonl -o corpus.spacy",
    "check": "check corpus.spacy",
    "export": "export corpus.spacy -o exported.jsonl",
    "evaluate": "evaluate MODEL corpus.spacy -o scores",
    "compare": "compare scores -o compared",
    "visualise": "visualise MODEL corpus.spacy -o entities.html",
    "vectors": "vectors corpus.spacy -o vectors.txt",
    "package": "package MODEL -o wheels",
    "serve, until it is ready": "serve --model MODEL --port 0",
}
_MEDNER = [sys.executable, "-m", "medner_spacy"]
_SMALL_TEXTS, _NOTES_A_PATIENT = 3, 4


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(arguments: list[str], folder: Path) -> Cost:
    """This module imports no spaCy, since a child's peak memory starts at its parent's."""
    start = time.perf_counter()
    with subprocess.Popen([*_MEDNER, *arguments], cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout
        is_ready = arguments[0] == "serve" and process.stdout.readline()
        if is_ready:
            process.kill()
        process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status and not is_ready:
        sys.exit(f"Failed: medner {' '.join(arguments)}")
    return Cost(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def annotated_texts(sources: list[Path], folder: Path) -> list[dict]:
    cost_of(["export", *(str(path.resolve()) for path in sources), "-o", "all.jsonl"], folder)
    texts = map(json.loads, (folder / "all.jsonl").read_bytes().splitlines())
    return [text for text in texts if text["label"]]


def write_csv(path: Path, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([header, *rows])


def write_inputs(texts: list[dict], count: int, folder: Path) -> str:
    """The texts over and over, numbered so that no two are equal. Returns their size in words."""
    folder.mkdir()
    notes = [
        {"text": f"{text['text']} {number}", "label": text["label"]}
        for number, text in enumerate(islice(cycle(texts), count))
    ]
    (folder / "corpus.jsonl").write_text("".join(f"{json.dumps(note)}\n" for note in notes))
    rows = ([number // _NOTES_A_PATIENT, note["text"]] for number, note in enumerate(notes))
    write_csv(folder / "notes.csv", ["patient", "text"], rows)
    terms = {
        mention: label
        for note in notes
        for start, end, label in note["label"]
        if (mention := note["text"][start:end]).isalpha()
    }
    write_csv(folder / "terms.csv", ["term", "label"], terms.items())
    names = ([f"X{number:05}", term] for number, term in enumerate(terms))
    write_csv(folder / "names.csv", ["code", "name"], names)
    # Slightly off, so that no cell is simply looked up.
    write_csv(folder / "cells.csv", ["text"], ([f"{term}术后"] for term in terms))
    characters = sum(len(note["text"]) for note in notes)
    return f"{count:,} texts, {characters:,} characters, {len(terms):,} terms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    sample = [shipped("assets") / "sample.jsonl"]
    parser.add_argument("--corpus", type=Path, nargs="+", default=sample, help="annotated texts")
    parser.add_argument("--texts", type=int, default=10_000, help="how many are the large input")
    parser.add_argument("--rounds", type=int, default=2, help="the quickest counts")
    args = parser.parse_args()
    model = str(Path(args.model).resolve()) if Path(args.model).is_dir() else args.model
    with tempfile.TemporaryDirectory() as scratch:
        texts = annotated_texts(args.corpus, Path(scratch))
        small, large = Path(scratch, "small"), Path(scratch, "large")
        print(f"Small: {write_inputs(texts, _SMALL_TEXTS, small)}")
        print(f"Large: {write_inputs(texts, args.texts, large)}\n")
        rows = []
        for name, line in COMMANDS.items():
            arguments = [model if word == "MODEL" else word for word in line.split()]
            arguments += ["--overwrite"] * ("-o" in arguments)
            quick, slow = (
                min(cost_of(arguments, folder) for _ in range(args.rounds))
                for folder in (small, large)
            )
            times = quick.seconds, slow.seconds, slow.cpu_seconds
            rows.append([name, *(f"{each:.1f}" for each in times), f"{slow.megabytes:,.0f}"])
    print_table(["medner", "small (s)", "large (s)", "large (CPU s)", "large (MB)"], rows)


if __name__ == "__main__":
    main()
