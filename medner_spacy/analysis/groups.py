"""The groups of `--by` side by side, each with its own leading mentions."""

from collections.abc import Iterable
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

from ..io.headings import unique
from ..pages.tables import Swatch, TextTable, display_width, percent, shortened
from ..pages.words import Phrase
from ..schema.roles import Role, role_of
from .counting import UNPAIRED_ROLES, Count
from .sections import Section

_TITLE_CHARACTERS = 80
_TERMINAL_HEADING = 24
_LEADERS = 5
# Of each label, each group adds up to so many rows to a table, and fewer if it would be too long.
_OWN_ROWS, _MOST_ROWS = 3, 50
_BACKGROUND_ROLES = (*UNPAIRED_ROLES, Role.SITE, Role.TEST, Role.WORDING)
_ABSENT = Count("", "", 0, 0, [])


def is_background(label: str) -> bool:
    """Such mentions lead in every group, and say little of its patients."""
    return role_of(label) in _BACKGROUND_ROLES


class Reach(NamedTuple):
    """A mention's share of a group's records, and whether it is among that group's commonest."""

    share: float
    leads: bool


class Groups:
    def __init__(self, whole: Section, sections: list[Section]) -> None:
        self.whole, self.sections = whole, sections
        self.titles = unique(_title(section.title) for section in sections)
        self._terms = [{x[:2]: x for x in section.summary.mentions} for section in sections]

    def leaders(self, section: Section) -> list[Count]:
        return list(islice(_telling(section), _LEADERS))

    def typical(self, section: Section) -> list[Count]:
        """The mentions whose share in the group is furthest above that in the other groups."""
        if len(self.sections) < 2:
            return []
        ahead: list[tuple[float, Count]] = []
        for item in _telling(section):
            # The rest are rarer still, so none can be further ahead.
            if len(ahead) == _LEADERS and section.reach(item) <= ahead[-1][0]:
                break
            if (lead := section.reach(item) - self.elsewhere(section, item)) > 0:
                ahead = nlargest(_LEADERS, [*ahead, (lead, item)], key=lambda pair: pair[0])
        return [item for _, item in ahead]

    def elsewhere(self, section: Section, item: Count) -> float:
        """The mention's share of the other groups' records."""
        having = sum(terms.get(item[:2], _ABSENT).records for terms in self._terms) - item.records
        records = sum(other.summary.records for other in self.sections) - section.summary.records
        return having / records

    def reaches(self, label: str) -> list[tuple[Count, list[Reach]]]:
        """The label's commonest mentions in any group, with their reach in each."""
        own_rows = max(1, min(_OWN_ROWS, _MOST_ROWS // len(self.sections)))
        leading = [section.tops.get(label, [])[:own_rows] for section in self.sections]
        candidates = [*self.whole.tops[label][:own_rows], *(x for own in leading for x in own)]
        rows = []
        for key, item in {item[:2]: item for item in candidates}.items():
            counts = [terms.get(key, _ABSENT) for terms in self._terms]
            cells = zip(self.sections, counts, leading, strict=True)
            rows.append((item, [Reach(group.reach(x), x in own) for group, x, own in cells]))
        return rows

    @property
    def headings(self) -> list[str]:
        sizes = (section.summary.records for section in self.sections)
        return [f"{title} ({size:,})" for title, size in zip(self.titles, sizes, strict=True)]

    def share_table(self, headings: list[str]) -> TextTable:
        labels = [{x.label: x for x in section.summary.labels} for section in self.sections]
        rows = []
        for item in self.whole.by_share:
            pairs = zip(self.sections, labels, strict=True)
            shares = [section.share(own.get(item.label, _ABSENT)) for section, own in pairs]
            if item.mentions:
                rows.append(
                    [Swatch(shortened(item.label, _TITLE_CHARACTERS)), *map(percent, shares)]
                )
        return TextTable([Phrase("Share of mentions (%)", "占提及次数（%）"), *headings], rows)

    def _reach_table(self, headings: list[str]) -> TextTable:
        rows = [
            [self.whole.name(item), *(percent(reach.share) for reach in reaches)]
            for label in self.whole.tops
            for item, reaches in self.reaches(label)
        ]
        return TextTable([self.whole.request.share_of_units, *headings], rows)

    def plain(self) -> list[str]:
        """Long names would make the tables too wide, so the columns then go by numbers."""
        headings, parts = self.headings, []
        if max(map(display_width, headings)) > _TERMINAL_HEADING:
            parts.append("\n".join(f"[{n}] {name}" for n, name in enumerate(headings, 1)))
            headings = [f"[{n}]" for n in range(1, len(headings) + 1)]
        tables = [self.share_table(headings), self._reach_table(headings)]
        return parts + [table.plain() for table in tables if table.rows]


def _telling(section: Section) -> Iterable[Count]:
    """Its mentions from the commonest down, without the background unless there is no other."""
    labels = [label for label in section.tops if not is_background(label)]
    wanted = set(labels or section.tops)
    return (item for item in section.summary.mentions if item.records and item.label in wanted)


def _title(name: str) -> str:
    """Long names mostly differ at their ends, so one is cut in the middle."""
    half = _TITLE_CHARACTERS // 2
    cut = name if len(name) <= _TITLE_CHARACTERS else f"{name[:half]}…{name[-half:]}"
    return shortened(cut, len(cut))
