"""`medner stats`: what is in tagged output, as tables and as a page."""

from collections.abc import Sequence
from pathlib import Path

from ..io.outputs import Guard, check_suffix, staged_file
from ..io.sources import found_sources
from ..io.tagged import TAGGED_SUFFIXES, read_tagged
from ..io.writers.columns import Column, Group, OutputTable
from ..io.writers.excel import write_workbook
from ..io.writers.text import write_csv
from ..pages.masking import Mask
from ..schema.findings import ASSERTIONS
from ..text.folding import fold
from ..util.errors import MednerError, Warn
from .counted_parts import PRESCRIPTION
from .counting import MentionCounts
from .page import write_page
from .report import Statistics
from .sections import Request, Section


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
    examples: int = 3,
    overwrite: bool = False,
) -> Statistics:
    if not counted or not {*counted} <= {*ASSERTIONS}:
        raise MednerError(f"--count takes some of {','.join(ASSERTIONS)}.")
    if pair and len(pair) != 2:
        raise MednerError("--pair takes two labels, as in SYNDROME,FORMULA.")
    per = PRESCRIPTION if per and fold(per) == PRESCRIPTION else per
    request = Request(counted, by, per, pair, labels, top)
    is_page = output is not None and output.suffix.lower() == ".html"
    with found_sources(inputs, warn, TAGGED_SUFFIXES) as sources:
        guard = Guard([source.path for source in sources], overwrite)
        if output:
            check_suffix(output, [".html", *_TABLE_WRITERS])
            guard.check_file(output)
        tally = MentionCounts(read_tagged(sources, warn), by, per)
        result = _summarised(tally, request, every_pair=output is not None and not is_page)
        if output is None:
            return result
        with staged_file(output, guard) as path:
            if is_page:
                write_page(result, sources, path, examples, has_contexts=tally.has_contexts)
                return result
            notices = _TABLE_WRITERS[output.suffix.lower()](result, path)
    for notice in notices:
        warn(notice)
    return result


def _summarised(tally: MentionCounts, request: Request, *, every_pair: bool) -> Statistics:
    if not tally.groups and request.per == PRESCRIPTION:
        raise MednerError("No prescriptions were found. They need medner_details in the pipeline.")
    if not tally.groups:
        raise MednerError("No tagged records were found.")
    paired = [_spelt(label, tally.labels, "--pair")[0] for label in request.pair]
    chosen = [own for label in request.labels for own in _spelt(label, tally.labels, "--labels")]
    mask = Mask(tally.as_written, asked_for=[*chosen, *paired])
    top = None if every_pair else request.top

    def section(group: str | None) -> Section:
        labels = chosen and chosen + paired
        summary = tally.summary(request.counted, labels, top, group, paired, mask.labels)
        return Section(group, summary, request, mask)

    groups = [section(name) for name in sorted(tally.groups)] if request.by else []
    return Statistics(section(None), groups)


def _spelt(wanted: str, labels: Sequence[str], option: str) -> list[str]:
    if not (found := [label for label in labels if fold(label) == fold(wanted)]):
        raise MednerError(
            f"{option}: no entity is a {wanted.upper()}. There are {', '.join(sorted(labels))}."
        )
    return found


def _counts(result: Statistics) -> OutputTable:
    """Every mention, for each group if there are groups."""
    units = f"{result.whole.request.unit}s"
    header = ["group", "label", "text", units, f"of_{units}", "mentions", *ASSERTIONS]
    groups = (
        Group(
            [
                part.title,
                x.label,
                part.mask.mention(x.text),
                x.records,
                part.summary.records,
                x.mentions,
                *x.states,
                "|".join(map(part.mask.mention, x.spellings)),
                x.code,
            ]
        )
        for part in result.groups or [result.whole]
        for x in part.summary.mentions
    )
    header += ["not_assessed", "spellings", "code"]
    return OutputTable("counts", [*map(Column, header)], [], groups)


def _pairs(result: Statistics) -> OutputTable:
    units = f"{result.whole.request.unit}s"
    header = ["group", "first_label", "first", "second_label", "second", units, f"of_{units}"]
    measures = ["support", "confidence", "reverse_confidence", "lift"]
    groups = (
        Group(
            [
                part.title,
                pair.first.label,
                part.mask.mention(pair.first.text),
                pair.second.label,
                part.mask.mention(pair.second.text),
                pair.records,
                part.summary.records,
                *(round(measure, 6) for measure in pair.measures(part.summary.records)),
            ]
        )
        for part in result.groups or [result.whole]
        for pair in part.summary.pairs
    )
    return OutputTable("pairs", [*map(Column, [*header, *measures])], [], groups)


def _write_csv(result: Statistics, path: Path) -> list[str]:
    return write_csv(_pairs(result) if result.whole.request.has_rules else _counts(result), path)


def _write_excel(result: Statistics, path: Path) -> list[str]:
    return write_workbook([_counts(result), _pairs(result)], path)


_TABLE_WRITERS = {".xlsx": _write_excel, ".csv": _write_csv}
