"""Whose work Doccano's exports hold: one record a text, and no guess taken for a correction.

A project that is not shared exports every text once for each member, with no spans where that
member did nothing. Imported spans belong to the importer. No export says who read a text.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePosixPath

from ..util.errors import MednerError
from ..util.wording import counted, quoted
from .options import CorpusOptions, Format
from .readers import Batch
from .records import Claim, LeftOut, Record, split_named_in
from .report import Report

_SHARED_EXPORT = "all"
_EXPORT_APPROVED = 'choose "Export only approved documents" and pass --approved'


def reconcile(batches: Sequence[Batch], reading: CorpusOptions, report: Report) -> None:
    """Move each export's records to its first file, one a text, and empty its other files."""
    lists = [batch for batch in batches if batch.format is Format.DOCCANO]
    exports = _exports([batch for batch in lists if any(r.task_id for r in batch.records)])
    _check_members(reading.members, [_member(batch) for export in exports for batch in export])
    for export in exports:
        records = _one_record_a_text(export, reading)
        for batch in export:
            batch.records.clear()
        export[0].records.extend(records)
        if not reading.texts_only:
            report.notes += _notes(export, reading)
    _mark_unsent([record for batch in lists for record in batch.records])


def _notes(export: list[Batch], reading: CorpusOptions) -> Iterator[str]:
    records = export[0].records
    if len(export) > 1:
        yield f"the files of the members {', '.join(map(_member, export))} give one record a text"
    if doubtful := sum(r.left_out in (LeftOut.UNCHANGED, LeftOut.UNTOUCHED) for r in records):
        yield (
            f"Doccano does not show whether anybody read {counted(doubtful, 'text')}. "
            f"To keep those that were read, {_EXPORT_APPROVED}"
        )
    empty = sum(not (r.claims or r.left_out) and r.guesses is None for r in records)
    if empty and _is_whole(export) and not reading.approved:
        yield (
            f"{counted(empty, 'text')} with no span will teach that they hold no entity. "
            f"If nobody read some of them, {_EXPORT_APPROVED}"
        )


def _member(batch: Batch) -> str:
    return PurePosixPath(batch.file.name).stem


def _is_whole(export: list[Batch]) -> bool:
    """A member's file that was taken out of its export may never have held the guesses."""
    return len(export) > 1 or bool(export[0].file.archive) or _member(export[0]) == _SHARED_EXPORT


def _exports(batches: list[Batch]) -> list[list[Batch]]:
    """Files of one folder that have a task in common, unless they are train, dev and test."""
    groups = {index: [index] for index in range(len(batches))}
    first_with: dict[tuple[object, str, str], int] = {}
    for index, batch in enumerate(batches):
        folder = PurePosixPath(batch.file.name).parent
        tasks = ((folder, r.task_id, r.text) for r in batch.records if r.task_id)
        for other in {first_with.setdefault(task, index) for task in tasks}:
            are_splits = all(split_named_in(_member(batches[n])) for n in (index, other))
            if groups[other] is not groups[index] and not are_splits:
                groups[other] += groups[index]
                groups.update(dict.fromkeys(groups[index], groups[other]))
    firsts = (group for index, group in groups.items() if index == group[0])
    return [[batches[index] for index in sorted(group)] for group in firsts]


def _check_members(named: Iterable[str], members: list[str]) -> None:
    for name in named:
        if name not in members:
            known = ", ".join(dict.fromkeys(members)) or "none"
            raise MednerError(f"--member: no Doccano file of {quoted(name)}. Members: {known}.")


def _one_record_a_text(export: list[Batch], reading: CorpusOptions) -> list[Record]:
    copies: dict[object, dict[str, Record]] = defaultdict(dict)
    for batch in export:
        member = _member(batch)
        for record in batch.records:
            task = (record.task_id, record.text)
            # A file that repeats a task was not written by Doccano, and keeps its repeats.
            is_own = not record.task_id or member in copies.get(task, ())
            copies[id(record) if is_own else task][member] = record
    if reading.texts_only:
        return [next(iter(by_member.values())) for by_member in copies.values()]
    has_importer = _is_whole(export)
    members = [name for name in reading.members if name in map(_member, export)]
    records = []
    for by_member in copies.values():
        work = by_member if reading.approved else _work(by_member, has_importer)
        records.append(_chosen(work, members) if work else _left_out(by_member))
    return records


def _chosen(work: dict[str, Record], members: list[str]) -> Record:
    for member in members:
        if member in work:
            return work[member]
    record = next(iter(work.values()))
    if members:
        record.left_out = LeftOut.OTHER_MEMBER
    else:
        _refuse_disagreement(work)
    return record


def _left_out(by_member: dict[str, Record]) -> Record:
    record = max(by_member.values(), key=lambda record: len(record.claims))
    record.left_out = LeftOut.UNCHANGED if _is_unchanged(record) else LeftOut.UNTOUCHED
    return record


def _work(by_member: dict[str, Record], has_importer: bool) -> dict[str, Record]:
    """Those copies of a text that show somebody's work."""
    marked = {member: record for member, record in by_member.items() if record.claims}
    unchanged = [member for member, record in marked.items() if _is_unchanged(record)]
    if len(unchanged) == 1:  # Of two, one is a member who marked the same spans unaided.
        del marked[unchanged[0]]
    if marked or unchanged:
        return marked
    guesses = next(iter(by_member.values())).guesses
    if guesses is None:  # In a file on its own, an empty list means "no entities".
        return by_member if len(by_member) == 1 else {}
    all_were_deleted = guesses and has_importer
    return by_member if all_were_deleted else {}


def _is_unchanged(record: Record) -> bool:
    if record.guesses is None:
        return False
    return _spans(record.claims) in (_spans(record.guesses), _spans(_as_imported(record.guesses)))


def _spans(claims: Iterable[Claim]) -> set[tuple[int, int | None, str]]:
    return {(claim.start, claim.end, claim.label) for claim in claims}


def _as_imported(claims: list[Claim]) -> list[Claim]:
    """What a project that allows no overlapping spans keeps of them."""
    kept: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: claim.start):
        if not kept or claim.start >= (kept[-1].end or 0):
            kept.append(claim)
    return kept


def _refuse_disagreement(work: dict[str, Record]) -> None:
    (member, record), *others = work.items()
    for other, theirs in others:
        if _spans(theirs.claims) != _spans(record.claims):
            raise record.place.error(
                f"the members {member} and {other} disagree on {quoted(record.text, 20)} "
                f"(see {theirs.place}). Choose with --member: `--member {other}` reads only that "
                f"member's work, and `--member {other} --member {member}` reads both, the first "
                "winning. Spans that were imported count as the importer's."
            )


def _mark_unsent(records: list[Record]) -> None:
    """Our own tasks, which have no id yet, are a model's output like that of `medner tag`."""
    returned = {record.text for record in records if record.task_id}
    unsent = [r for r in records if not r.task_id and _is_unchanged(r)]
    for record in unsent:
        record.is_guessed = True
        if record.text in returned:
            record.left_out = LeftOut.UNCHANGED
