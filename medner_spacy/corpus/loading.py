"""From the paths that a user names to placed texts, with an account of all that was read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..io.decoding import LONE_SURROGATE
from ..io.sources import is_paperwork, paths_under
from ..util.errors import MednerError
from ..util.wording import counted, quoted
from . import doccano, offsets
from .copies import find_copies
from .options import CorpusOptions, Format
from .readers import Batch, pairs, read_files
from .records import Annotated, LeftOut, Place, Record, Remark, label_key
from .report import Report, first_of
from .sources import open_file

_SPACY_MAX_LENGTH = 1_000_000


@dataclass
class Corpus:
    by_source: dict[Path, list[Annotated]] = field(default_factory=dict)
    report: Report = field(default_factory=Report)
    inputs: set[Path] = field(default_factory=set)

    @property
    def texts(self) -> list[Annotated]:
        return [text for texts in self.by_source.values() for text in texts]


class _Source(NamedTuple):
    name: Path
    paths: list[Path]
    batches: list[Batch]


def load(sources: Sequence[Path], reading: CorpusOptions | None = None) -> Corpus:
    """Read files, folders and zips. Raises if one is broken, or too many spans are misplaced."""
    reading = reading or CorpusOptions()
    corpus = Corpus()
    found = list(_read_sources(sources, reading, corpus.report))
    doccano.reconcile([b for source in found for b in source.batches], reading, corpus.report)
    for source in found:
        for batch in _without_copies(source, reading, corpus):
            if placed := _place_batch(batch, reading, corpus.report):
                corpus.by_source.setdefault(source.name, []).extend(placed)
    _judge(corpus, reading)
    return corpus


def _read_sources(
    sources: Sequence[Path], reading: CorpusOptions, report: Report
) -> Iterator[_Source]:
    listing = cache(_listing)
    taken: set[Path] = set()
    for source in sources:
        found = paths_under(source)
        if not source.is_dir():
            beside = listing(source.parent)
            found += [beside[key] for key in pairs.partner_keys(source.name) if key in beside]
        paths = [path for path in found if path.absolute() not in taken]
        taken.update(path.absolute() for path in paths)
        if paths or not found:
            batches = _read_source(source, paths, reading, report, len(sources) > 1)
            # Pairs that are named one by one, as by `*.ann`, are one source: their folder.
            is_pair = len(found) > 1 and not source.is_dir()
            yield _Source(source.parent if is_pair else source, paths, batches)


def _listing(folder: Path) -> dict[str, Path]:
    return {pairs.name_key(path.name): path for path in folder.iterdir()}


def _read_source(
    source: Path, paths: list[Path], reading: CorpusOptions, report: Report, among_others: bool
) -> list[Batch]:
    files = [file for path in paths for file in open_file(path, reading.encoding)]
    outcomes = list(read_files(files, reading.format))
    batches = [outcome for outcome in outcomes if isinstance(outcome, Batch)]
    strays = [outcome for outcome in outcomes if isinstance(outcome, Remark)]
    if not batches and not (among_others and is_paperwork(source.name)):
        raise MednerError(
            f"{source}: no annotation found.{first_of(strays)}\n"
            f"The formats that can be read: {', '.join(Format)}."
        )
    report.ignored += strays
    for batch in batches:
        _set_aside_malformed(batch, reading, report)
        if batch.format is not Format.DOCBIN:
            _respell_labels(batch.records)
    return batches


def _set_aside_malformed(batch: Batch, reading: CorpusOptions, report: Report) -> None:
    remarks = [record.malformed for record in batch.records if record.malformed]
    if 2 * len(remarks) > len(batch.records) or (remarks and not reading.max_set_aside):
        raise MednerError(
            f"{batch.file.name}: {len(remarks):,} of {counted(len(batch.records), 'record')} "
            f"cannot be read as {batch.format}:{first_of(remarks)}"
        )
    report.malformed += remarks
    batch.records[:] = [record for record in batch.records if not record.malformed]


def _respell_labels(records: list[Record]) -> None:
    """Within a file, a label that is typed in another case or width gets its usual spelling."""
    counts = Counter(claim.label for record in records for claim in record.claims)
    usual = {label_key(label): label for label, _ in reversed(counts.most_common())}
    if len(usual) == len(counts):
        return
    for record in records:
        for index, claim in enumerate(record.claims):
            if (label := usual[label_key(claim.label)]) != claim.label:
                repair = f"its label was written {quoted(claim.label)}"
                record.claims[index] = claim._replace(label=label, repair=repair)


def _without_copies(source: _Source, reading: CorpusOptions, corpus: Corpus) -> list[Batch]:
    batches = source.batches
    copies = find_copies(batches, reading)
    corpus.report.ignored += [
        Remark(Place(name), f"its records are read from {original}")
        for name, original in copies.items()
    ]
    # A DocBin that repeats the files beside it is an earlier output, and may be replaced.
    earlier = {b.file.name for b in batches if b.format is Format.DOCBIN and b.file.name in copies}
    corpus.inputs.update(path for path in source.paths if path.as_posix() not in earlier)
    return [batch for batch in batches if batch.file.name not in copies]


def _place_batch(batch: Batch, reading: CorpusOptions, report: Report) -> list[Annotated]:
    records = []
    for record in batch.records:
        if reading.texts_only and record.left_out is not LeftOut.SUPERSEDED:
            record = Record(record.place, record.text, patient=record.patient)
        if record.left_out:
            report.left_out.append(Remark(record.place, record.left_out))
            continue
        report.notes += [f"{record.place}: {note}" for note in _vet(record)]
        records.append(record)
    convention = offsets.settle(records, reading.unit)
    report.files_read[f"{batch.format} ({convention})".removesuffix(" ()")] += 1
    return [offsets.place(record, convention, report) for record in records]


def _vet(record: Record) -> list[str]:
    """Make a record fit for a Doc, and say what a user should know of it."""
    notes = [record.note] if record.note else []
    record.text, halves = LONE_SURROGATE.subn("\ufffd", record.text)
    if halves:
        notes.append("half an emoji (a lone surrogate) was replaced by U+FFFD")
        record.claims = [
            claim._replace(mention=LONE_SURROGATE.sub("\ufffd", claim.mention or ""))
            for claim in record.claims
        ]
    names = {claim.label for claim in record.claims} | {record.patient or ""}
    if LONE_SURROGATE.search("".join(names)):
        raise record.place.error("a label or a patient id holds half an emoji (a lone surrogate).")
    if len(record.text) > _SPACY_MAX_LENGTH:
        notes.append(f"the text is longer than nlp.max_length ({_SPACY_MAX_LENGTH:,} characters)")
    return notes


def _judge(corpus: Corpus, reading: CorpusOptions) -> None:
    report = corpus.report
    if not corpus.texts:
        notes = "".join(f"\nNote: {note}" for note in report.notes)
        remarks = first_of(report.left_out + report.ignored)
        raise MednerError(f"No annotated record found.{remarks}{notes}")
    if guessed := sum(text.is_guessed for text in corpus.texts):
        report.notes.append(
            f"the spans of {counted(guessed, 'record')} are a model's guesses that nobody reviewed"
        )
    if not report.read and not reading.texts_only:
        report.notes.append("no record has a span, so all are taken for texts without entities")
    if 100 * len(report.set_aside) > reading.max_set_aside * report.read:
        raise MednerError(
            f"{len(report.set_aside):,} of {report.read:,} spans cannot be placed, which is more "
            f"than the {reading.max_set_aside:g}% allowed:{first_of(report.set_aside)}\n"
            "Were the texts changed after annotation? `medner check` lists every such span, "
            "and --max-set-aside sets the limit."
        )
