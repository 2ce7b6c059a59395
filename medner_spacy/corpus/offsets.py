"""Everything about offsets: which convention a file follows, and where each span lies.

With one token a character a shifted span still aligns, so nothing later could catch it.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import accumulate, product
from typing import NamedTuple

from ..schema.gold import Entity
from ..util.wording import quoted
from .options import OffsetUnit
from .records import Annotated, Claim, Record, Remark, Stretch, without_spaces
from .report import Report

BEYOND_BMP = re.compile("[\U00010000-\U0010ffff]")
# How far from its stated place the mention of a misplaced span is looked for.
_MAX_DRIFT = 200
_MIN_STOPS, _MIN_STOPS_RATIO = 4, 8


class LineEnds(Enum):
    AS_STORED = ""
    CRLF_AS_ONE = "CRLF counted as one"
    LF_AS_TWO = "LF counted as two"


_RECOUNTED = {
    LineEnds.CRLF_AS_ONE: (re.compile("\r(?=\n)"), 0),
    LineEnds.LF_AS_TWO: (re.compile("(?<!\r)\n"), 2),
}


class Convention(NamedTuple):
    """How a file counts. The defaults are spaCy's."""

    origin: int = 0  # 1 if a byte-order mark was counted
    line_ends: LineEnds = LineEnds.AS_STORED
    unit: OffsetUnit = OffsetUnit.CODE_POINTS
    inclusive: bool = False

    def __str__(self) -> str:
        traits = [
            "inclusive ends" if self.inclusive else "",
            "UTF-16 units" if self.unit is OffsetUnit.UTF_16 else "",
            self.line_ends.value,
            "counted from 1, as after a BOM" if self.origin else "",
        ]
        return ", ".join(filter(None, traits))


class Ruler:
    """Translates between one text's code points and the offsets of a convention."""

    def __init__(self, text: str, convention: Convention) -> None:
        self.text = text
        self.convention = convention
        self._length = len(text)
        rules = [(BEYOND_BMP, 2)] if convention.unit is OffsetUnit.UTF_16 else []
        if convention.line_ends in _RECOUNTED:
            rules.append(_RECOUNTED[convention.line_ends])
        widths = {match.start(): n for pattern, n in rules for match in pattern.finditer(text)}
        self._is_plain = not widths and not convention.origin and not convention.inclusive
        self._offsets: Sequence[int] | None = None
        if widths:
            self._offsets = [0, *accumulate(widths.get(i, 1) for i in range(len(text)))]

    def offset(self, index: int) -> int:
        return self.convention.origin + (index if self._offsets is None else self._offsets[index])

    def nearest(self, offset: int) -> int:
        """The index in the text that is closest to an offset."""
        offset -= self.convention.origin
        index = offset if self._offsets is None else bisect_left(self._offsets, offset)
        return 0 if index < 0 else index if index < self._length else self._length

    def bounds(self, claim: Claim) -> Stretch:
        if self._is_plain and 0 <= claim.start < (end := claim.end or 0) <= self._length:
            return claim.start, end  # the usual case, without the calls below
        start = self.nearest(claim.start)
        if claim.end is None:
            return start, min(start + len(claim.mention or ""), len(self.text))
        return start, self.nearest(claim.end + self.convention.inclusive)

    def fault(self, claim: Claim) -> str | None:
        """Why a span cannot lie where it claims to, if it cannot."""
        start, end = self.bounds(claim)
        if self.offset(start) != claim.start or (
            claim.end is not None and self.offset(end) != claim.end + self.convention.inclusive
        ):
            return f"it lies outside the text of {len(self.text)} characters, or halves one"
        if start >= end:
            return "it does not end after it starts"
        found = self.text[start:end]
        if claim.gaps:
            edges = [start, *(self.nearest(edge) for gap in claim.gaps for edge in gap), end]
            found = " ".join(self.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        if claim.mention and found != claim.mention and _folded(found) != _folded(claim.mention):
            return f"the text there is {quoted(found)}"
        return None


def _folded(mention: str) -> str:
    """Tools change the case, width and white space of a mention, and write line ends as `\\n`."""
    spaced = re.sub(r"\\[nrt]", " ", mention)
    return without_spaces(unicodedata.normalize("NFKC", spaced).casefold())


def _ruler(record: Record, convention: Convention) -> Ruler:
    return Ruler(record.text, convention._replace(unit=record.unit) if record.unit else convention)


def settle(records: Sequence[Record], unit: OffsetUnit | None) -> Convention:
    """The convention of one file: the plainest under which the most mentions match."""
    provable = [record for record in records if any(claim.mention for claim in record.claims)]
    best = Convention(unit=unit or OffsetUnit.CODE_POINTS)
    if not provable and _ends_look_inclusive(records):
        best = best._replace(inclusive=True)
    fewest = _misses(provable, best, limit=None)
    for convention in _conventions(provable, unit) if fewest else ():
        if (misses := _misses(provable, convention, limit=fewest)) < fewest:
            best, fewest = convention, misses
    return best if unit else best._replace(unit=_settle_unit(records, best))


def _ends_look_inclusive(records: Sequence[Record]) -> bool:
    """Without mentions: some spans end where they start, as one character does with inclusive
    ends, and clauses stop just after the stated ends and hardly ever at them."""
    if sum(claim.start == claim.end for record in records for claim in record.claims) < 2:
        return False
    stops_at = stops_after = 0
    for record in records:
        for end in (claim.end for claim in record.claims if claim.end is not None):
            stops_at += not record.text[end : end + 1].isalnum()
            stops_after += not record.text[end + 1 : end + 2].isalnum()
    return stops_after >= max(_MIN_STOPS, _MIN_STOPS_RATIO * stops_at)


def _conventions(records: Sequence[Record], unit: OffsetUnit | None) -> Iterator[Convention]:
    line_ends = [LineEnds.AS_STORED] + [
        kind
        for kind, (pattern, _) in _RECOUNTED.items()
        if any(pattern.search(record.text) for record in records)
    ]
    units = [unit] if unit else list(OffsetUnit)
    return (Convention(*traits) for traits in product((0, 1), line_ends, units, (False, True)))


def _misses(records: Sequence[Record], convention: Convention, limit: int | None) -> int:
    misses = 0
    for record in records:
        if limit is not None and misses >= limit:
            break
        ruler = _ruler(record, convention)
        misses += sum(bool(claim.mention and ruler.fault(claim)) for claim in record.claims)
    return misses


def _settle_unit(records: Sequence[Record], convention: Convention) -> OffsetUnit:
    """A mention decides; else a span that fits in one unit only; else the user has to."""
    proved: set[OffsetUnit] = set()
    fitting: set[OffsetUnit] = set()
    doubt: tuple[Record, list[str]] | None = None
    for record in records:
        if record.unit or not BEYOND_BMP.search(record.text):
            continue
        rulers = {unit: Ruler(record.text, convention._replace(unit=unit)) for unit in OffsetUnit}
        for claim in record.claims:
            fits = {u: ruler.bounds(claim) for u, ruler in rulers.items() if not ruler.fault(claim)}
            if len(fits) == 1:
                (proved if claim.mention else fitting).update(fits)
            elif len(set(fits.values())) == 2 and not claim.mention and doubt is None:
                doubt = record, [record.text[start:end] for start, end in fits.values()]
    if proved:
        return convention.unit
    if len(fitting) == 1:
        return fitting.pop()
    if doubt:
        record, (by_code_points, by_utf_16) = doubt
        raise record.place.error(
            f"after an emoji or a rare character, a span is {quoted(by_code_points)} in code "
            f"points but {quoted(by_utf_16)} in UTF-16 units, and the file does not show which "
            "it uses. Pass --offset-unit code-points or --offset-unit utf-16 (Doccano counts "
            "UTF-16 units for spans made in the browser)."
        )
    return convention.unit


def place(record: Record, convention: Convention, report: Report) -> Annotated:
    """Turn a record's claims into entities, and enter the fate of each in the report."""
    text = record.text
    ruler = _ruler(record, convention)
    entities: set[Entity] = set()
    unknown = set(record.unknown)
    for claim in record.claims:
        if fault := ruler.fault(claim) or _unusable(claim, ruler):
            report.set_aside.append(_finding(record, claim, fault))
            unknown.update(_whereabouts(claim, ruler))
            continue
        start, end = ruler.bounds(claim)
        found = text[start:end]
        entity = Entity(end - len(found.lstrip()), start + len(found.rstrip()), claim.label)
        repair = claim.repair
        if entity in entities:
            repair = "it is given twice, and kept once"
        elif entity[:2] != (start, end):
            repair = "white space was trimmed from its edge"
        if repair:
            report.repaired.append(_finding(record, claim, repair))
        else:
            report.kept += 1
        entities.add(entity)
    return Annotated(
        record.place,
        text,
        sorted(entities),
        sorted(unknown),
        record.marked,
        record.patient,
        record.is_guessed,
        record.task_id,
    )


def _unusable(claim: Claim, ruler: Ruler) -> str | None:
    """Why a span whose offsets are right still makes no entity, if it does not."""
    start, end = ruler.bounds(claim)
    if not claim.label:
        return "it has no label"
    if ruler.text[start:end].isspace():
        return "it is only white space"
    if any(ruler.text[ruler.nearest(a) : ruler.nearest(b)].strip() for a, b in claim.gaps):
        return "other words stand between its fragments"
    return None


def _whereabouts(claim: Claim, ruler: Ruler) -> list[Stretch]:
    """Where a span that was set aside may lie: as stated, at its mention, else anywhere."""
    start, end = ruler.bounds(claim)
    stretches = [(start, end)] if start < end else []
    if claim.mention and ruler.fault(claim):
        found = ruler.text.find(claim.mention, max(0, start - _MAX_DRIFT), end + _MAX_DRIFT)
        while found >= 0:
            stretches.append((found, found + len(claim.mention)))
            found = ruler.text.find(claim.mention, found + 1, end + _MAX_DRIFT)
    return stretches or [(0, len(ruler.text))]


def _finding(record: Record, claim: Claim, reason: str) -> Remark:
    mention = f" {quoted(claim.mention)}" if claim.mention else ""
    end = "" if claim.end is None else f"-{claim.end}"
    where = record.place._replace(line=claim.line) if claim.line else record.place
    return Remark(where, f"{quoted(claim.label)}{mention} at {claim.start}{end}: {reason}")
