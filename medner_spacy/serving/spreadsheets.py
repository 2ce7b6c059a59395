"""What is done with an uploaded file: list its columns, or run `medner tag` and `medner table`."""

import os
from base64 import b64encode
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from ..analysis.patients.table import Request, write_table
from ..io.cells import as_text
from ..io.headings import SENTENCE_MARK, ends_like_name, is_usual_name
from ..io.reading import TableOptions, open_tables
from ..io.sources import Source
from ..io.tables import NoText, Table
from ..io.tagged_columns import RECORD, carried_names, is_entity_rows
from ..io.text_columns import prose_columns, text_columns
from ..pipelines.loading import load_pipeline
from ..schema.findings import FindingSchema
from ..schema.notes import patient_in
from ..tagging.run import tag
from ..util.errors import MednerError, Warn
from .choices import Upload
from .job import Report
from .messages import reworded

MOST_NOTICES_OF_A_KIND = 100
_EXAMPLE_CHARACTERS = 60
_PIECE_BYTES = 2**18
_PROGRESS_STEPS = 200


def answer(upload: Upload, path: Path, model: str, report: Report) -> None:
    """The last event has an `error`, the file's `sheets`, or `totals` with `patients`."""
    report({"stage": "reading"})
    try:
        if upload.is_chosen:
            _tag_and_tabulate(upload, path, model, report)
        else:
            report({"sheets": _sheets(upload, path)})
    except MednerError as error:
        report({"error": reworded(str(error))._asdict()})


def _sheets(upload: Upload, path: Path) -> list[dict[str, Any]]:
    """A CSV file is one sheet. What is passed over is named later, when the file is tagged."""
    options = TableOptions(upload.text_columns)
    with open_tables(Source(path.name, path), options, lambda notice: None) as found:
        tables = [table for table in found if isinstance(table, Table) and table.sample]
    if tables:
        return [_described(table, upload, path.name) for table in tables]
    headless = (table for table in found if isinstance(table, NoText))
    raise next(headless, MednerError("Nothing to tag: no notes were found."))


def _described(table: Table, upload: Upload, file_name: str) -> dict[str, Any]:
    try:
        texts = text_columns(table, upload.text_columns)
    except NoText:
        prose = prose_columns(table)
        texts = [name for name in prose if _looks_like_notes(table, name)] or prose
    return {
        "title": table.name.removeprefix(f"{file_name}, sheet "),
        "columns": [{"name": name, "example": _example(table, name)} for name in table.columns],
        "text_columns": texts,
        # With its name in each cell, the patient's id is the name of the id's column.
        "patient_column": patient_in({name: name for name in table.columns}),
        "is_tagged": is_entity_rows(table.columns),
    }


def _looks_like_notes(table: Table, column: str) -> bool:
    """An address or a ward's name may be as long as a note, but has no sentences."""
    if is_usual_name(column) or ends_like_name(column):
        return True
    cells = (as_text(fields.get(column)) for fields in table.sample)
    return any(map(SENTENCE_MARK.search, cells))


def _example(table: Table, column: str) -> str:
    cells = (as_text(fields.get(column)).strip() for fields in table.sample)
    return next(filter(None, cells), "")[:_EXAMPLE_CHARACTERS]


def _tag_and_tabulate(upload: Upload, path: Path, model: str, report: Report) -> None:
    nlp = load_pipeline(model)
    # Results and messages name a file as it was given, which should be without our folder.
    os.chdir(path.parent)
    findings, patients = Path("../findings.xlsx"), Path("../patients.xlsx")
    warn = _notifier(report)
    finds_dates = "date" in FindingSchema.of(nlp).names
    totals = tag(
        [Path(path.name)],
        findings,
        nlp,
        TableOptions(upload.text_columns, sheet=upload.sheet),
        warn,
        date_column=upload.date_column if finds_dates else None,
        progress=partial(_report_progress, report),
    )
    _send(findings, report)
    survey = totals.survey
    counts = {"records": survey.records, "findings": totals.entities, "skipped": survey.bad}
    # They reach the page even if the table fails, as it does for a misspelt concept.
    report({"totals": counts})
    report({"stage": "tabulating"})
    by = upload.patient_column
    # A user's own column called `record` has been renamed.
    id_column = carried_names([by], ())[by] if by else RECORD
    request = Request.of(id_column, upload.concepts, "first", upload.date_column)
    table = write_table([findings], patients, request, warn)
    _send(patients, report)
    report({"totals": counts | {"patients": table.size}})


def _notifier(report: Report) -> Warn:
    seen: Counter[str] = Counter()

    def warn(notice: str) -> None:
        message = reworded(notice)
        seen[message.kind] += 1
        if seen[message.kind] <= MOST_NOTICES_OF_A_KIND:
            report({"notice": message._asdict()})

    return warn


def _report_progress(report: Report, done: int, total: int) -> None:
    if done == total:
        report({"stage": "writing"})
    elif (done - 1) % (total // _PROGRESS_STEPS + 1) == 0:
        report({"stage": "tagging", "done": done, "total": total})


def _send(path: Path, report: Report) -> None:
    with path.open("rb") as file:
        while piece := file.read(_PIECE_BYTES):
            report({"download": path.stem, "piece": b64encode(piece).decode()})
