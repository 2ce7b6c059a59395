"""`medner stats`: what is in tagged output, as tables and as a page."""

from collections.abc import Sequence
from pathlib import Path

from ..io.outputs import Guard, check_suffix, staged_file
from ..io.sources import found_sources
from ..io.tagged import TAGGED_SUFFIXES, read_tagged
from ..io.writers.columns import Column, Group, OutputTable
from ..io.writers.excel import write_workbook
from ..io.writers.text import write_csv
from ..pages.rendering import templates_of
from ..schema.findings import ASSERTIONS
from ..text.folding import fold
from ..util.errors import MednerError, Warn
from .counted_parts import PRESCRIPTION
from .counting import PAIRED_MENTIONS, MentionCounts
from .report import Section, Statistics


def statistics(
    inputs: Sequence[Path],
    output: Path | None,
    warn: Warn,
    *,
    counted: Sequence[str],
    by: str | None = None,
    per: str | None = None,
    pair: Sequence[str] = (),
    labels: Sequence[str] = (),
    top: int = 10,
    overwrite: bool = False,
) -> Statistics:
    if not counted or not {*counted} <= {*ASSERTIONS}:
        raise MednerError(f"--count takes some of {','.join(ASSERTIONS)}.")
    if pair and len(pair) != 2:
        raise MednerError("--pair takes two labels, as in SYNDROME,FORMULA.")
    per = PRESCRIPTION if per and fold(per) == PRESCRIPTION else per
    with found_sources(inputs, warn, TAGGED_SUFFIXES) as sources:
        guard = Guard([source.path for source in sources], overwrite)
        if output:
            check_suffix(output, _WRITERS)
            guard.check_file(output)
        tally = MentionCounts(read_tagged(sources, warn), by, per)
    if not tally.groups and per == PRESCRIPTION:
        raise MednerError("No prescriptions were found. They need medner_details in the pipeline.")
    if not tally.groups:
        raise MednerError("No tagged records were found.")
    paired = [_spelt(label, tally.labels, "--pair")[0] for label in pair]
    chosen = [own for label in labels for own in _spelt(label, tally.labels, "--labels")]
    unit = "record" if per is None else PRESCRIPTION if per == PRESCRIPTION else "patient"
    # A table has every pair.
    listed = None if output and output.suffix.lower() != ".html" else top

    def section(title: str, group: str | None) -> Section:
        summary = tally.summary(counted, chosen and chosen + paired, listed, group, paired)
        return Section(title, summary, counted, top, unit, bool(pair) or per == PRESCRIPTION)

    groups = [section(name, name) for name in sorted(tally.groups)] if by else []
    result = Statistics(section("All", None), groups)
    if output:
        with staged_file(output, guard) as path:
            notices = _WRITERS[output.suffix.lower()](result, path)
        for notice in notices:
            warn(notice)
    return result


def _spelt(wanted: str, labels: Sequence[str], option: str) -> list[str]:
    if not (found := [label for label in labels if fold(label) == fold(wanted)]):
        raise MednerError(
            f"{option}: no entity is a {wanted.upper()}. There are {', '.join(sorted(labels))}."
        )
    return found


def _counts(result: Statistics) -> OutputTable:
    """Every mention, for each group if there are groups."""
    units = f"{result.whole.unit}s"
    header = ["group", "label", "text", units, f"of_{units}", "mentions", *ASSERTIONS]
    groups = (
        Group(
            [
                part.title,
                x.label,
                x.text,
                x.records,
                part.summary.records,
                x.mentions,
                *x.states,
                "|".join(x.spellings),
            ]
        )
        for part in result.groups or [result.whole]
        for x in part.summary.mentions
    )
    return OutputTable("counts", [*map(Column, [*header, "not_assessed", "spellings"])], [], groups)


def _pairs(result: Statistics) -> OutputTable:
    units = f"{result.whole.unit}s"
    header = ["group", "first_label", "first", "second_label", "second", units, f"of_{units}"]
    measures = ["support", "confidence", "reverse_confidence", "lift"]
    groups = (
        Group(
            [
                part.title,
                pair.first.label,
                pair.first.text,
                pair.second.label,
                pair.second.text,
                pair.records,
                part.summary.records,
                *(round(measure, 6) for measure in pair.measures(part.summary.records)),
            ]
        )
        for part in result.groups or [result.whole]
        for pair in part.summary.pairs
    )
    return OutputTable("pairs", [*map(Column, [*header, *measures])], [], groups)


def _write_page(result: Statistics, path: Path) -> list[str]:
    page = templates_of(__package__).get_template("statistics.html")
    path.write_text(page.render(result=result, paired=PAIRED_MENTIONS), encoding="utf-8")
    return []


def _write_csv(result: Statistics, path: Path) -> list[str]:
    return write_csv(_pairs(result) if result.whole.has_rules else _counts(result), path)


def _write_excel(result: Statistics, path: Path) -> list[str]:
    return write_workbook([_counts(result), _pairs(result)], path)


_WRITERS = {".html": _write_page, ".xlsx": _write_excel, ".csv": _write_csv}
