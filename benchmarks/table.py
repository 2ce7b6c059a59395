"""`medner table` beside `medner tag`, for time and memory: python -m benchmarks.table MODEL"""

import argparse
import json
import tempfile
from pathlib import Path

from .files import make_notes
from .processes import seconds_and_megabytes
from .timing import print_table

FORMATS = [".csv", ".parquet", ".jsonl", ".xlsx", ".spacy"]
_NOTES_A_PATIENT = 4


def write_notes(count: int, path: Path) -> None:
    """A patient's notes lie far apart, which is the hard case."""
    patients = max(1, count // _NOTES_A_PATIENT)
    with path.open("w", encoding="utf-8") as stream:
        for number, note in enumerate(make_notes(count)):
            record = {"patient": f"{number % patients:06}", "text": note["text"]}
            stream.write(json.dumps(record, ensure_ascii=False) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--notes", type=int, default=100_000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    args = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        notes, output = Path(scratch, "notes.jsonl"), Path(scratch, "patients.xlsx")
        write_notes(args.notes, notes)
        for suffix in args.formats:
            tagged = Path(scratch, f"tagged{suffix}")
            tagging, _ = seconds_and_megabytes("tag", notes, "-o", tagged, "--model", args.model)
            seconds, peak = seconds_and_megabytes("table", tagged, "--by", "patient", "-o", output)
            rows.append([suffix, f"{tagging:.1f}", f"{seconds:.1f}", f"{peak:,.0f}"])
    print_table([f"{args.notes:,} notes", "tag (CPU s)", "table (CPU s)", "table (MB)"], rows)


if __name__ == "__main__":
    main()
