"""The figures of `medner stats`, as tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from ..pages.charts import Bar, Cell, bar_chart, heat_map
from ..pages.tables import TextTable, percent
from ..schema.findings import ASSERTIONS
from .counting import STATES, Count, Summary

_NAME_CHARACTERS = 20
_SHOWN_SPELLINGS = 6
_COMPARED_MENTIONS = 2  # of each label


def _shown(text: str) -> str:
    """On one line, short, and with nothing that a terminal would obey."""
    cut = text if len(text) <= _NAME_CHARACTERS else f"{text[:_NAME_CHARACTERS]}…"
    return "".join(char if char.isprintable() else " " for char in cut)


def _name(item: Count) -> str:
    return f"{_shown(item.text)} ({_shown(item.label)})"


def _some_of(spellings: Sequence[str]) -> str:
    more = len(spellings) - _SHOWN_SPELLINGS
    shown = " ".join(map(_shown, spellings[:_SHOWN_SPELLINGS]))
    return f"{shown} and {more:,} more" if more > 0 else shown


@dataclass
class Section:
    """The tables and charts of all the records, or of one group.

    `unit` is what is counted. With `has_rules`, pairs are given as association rules.
    """

    title: str
    summary: Summary
    counted: Sequence[str]
    top: int
    unit: str = "record"
    has_rules: bool = False

    @property
    def _count_headings(self) -> list[str]:
        return [f"{self.unit.capitalize()}s", f"% of {self.unit}s"]

    @cached_property
    def mentions(self) -> int:
        return sum(label.mentions for label in self.summary.labels)

    @property
    def others(self) -> int:
        return sum(map(_left_out, self.summary.labels))

    @property
    def apart(self) -> list[str]:
        return [state for state in ASSERTIONS if state not in self.counted]

    def share(self, item: Count) -> float:
        return item.mentions / (self.mentions or 1)

    def reach(self, item: Count) -> float:
        return item.records / self.summary.records

    def _counts(self, item: Count) -> list[str]:
        return [f"{item.records:,}", percent(self.reach(item)), f"{item.mentions:,}"]

    def label_table(self) -> TextTable:
        rows = [
            [_shown(label.label), *self._counts(label), percent(self.share(label))]
            for label in self._by_share
        ]
        return TextTable(["Label", *self._count_headings, "Mentions", "Share (%)"], rows)

    @property
    def _by_share(self) -> list[Count]:
        return sorted(self.summary.labels, key=lambda label: -label.mentions)

    def label_chart(self) -> Markup:
        shares = [(_shown(label.label), self.share(label)) for label in self._by_share]
        bars = [Bar(name, 100 * share, f"{percent(share)}%") for name, share in shares]
        return bar_chart("Share of mentions (%)", bars, one_colour=True)

    @cached_property
    def tops(self) -> dict[str, list[Count]]:
        tops: dict[str, list[Count]] = {x.label: [] for x in self._by_share if x.mentions}
        for item in self.summary.mentions:
            if item.mentions and len(tops[item.label]) < self.top:
                tops[item.label].append(item)
        return tops

    def mention_table(self) -> TextTable:
        rows = [
            [_name(item), *self._counts(item), f"{_left_out(item):,}"]
            for items in self.tops.values()
            for item in items
        ]
        return TextTable(["Top mentions", *self._count_headings, "Mentions", "Not counted"], rows)

    def spelling_table(self) -> TextTable:
        """How the top concepts were written, where that is not just their standard name."""
        rows = [
            [_name(item), _some_of(item.spellings)]
            for items in self.tops.values()
            for item in items
            if list(item.spellings) != [item.text]
        ]
        return TextTable(["Concept", "Written as"], rows)

    def mention_charts(self) -> Iterator[Markup]:
        for label, items in self.tops.items():
            bars = [
                Bar(
                    f"{_shown(x.text)} ({x.records:,})",
                    100 * self.reach(x),
                    f"{percent(self.reach(x))}%",
                )
                for x in items
            ]
            yield bar_chart(f"{label} (% of {self.unit}s)", bars, one_colour=True)

    def apart_tables(self) -> list[TextTable]:
        """What does not count: for each label, and for the mentions most often left out."""

        def table(title: str, items: list[Count], limit: int | None) -> TextTable:
            ranked = sorted(filter(_left_out, items), key=_left_out, reverse=True)[:limit]
            rows = [
                [
                    _name(item) if item.text else _shown(item.label),
                    *(f"{item.states[STATES.index(state)]:,}" for state in self.apart),
                    f"{item.mentions:,}",
                ]
                for item in ranked
            ]
            return TextTable([title, *map(str.capitalize, self.apart), "Counted"], rows)

        return [
            table("Not counted", self.summary.labels, None),
            table("Most often not counted", self.summary.mentions, self.top),
        ]

    def pair_table(self) -> TextTable:
        rows = []
        for pair in self.summary.pairs[: self.top]:
            support, forward, backward, lift = pair.measures(self.summary.records)
            shares = (support, forward, backward) if self.has_rules else (support,)
            name = f"{_name(pair.first)} + {_name(pair.second)}"
            rows.append([name, f"{pair.records:,}", *map(percent, shares), f"{lift:.2f}"])
        rules = ["Support (%)", "Confidence → (%)", "Confidence ← (%)"]
        count, share = self._count_headings
        return TextTable(
            [f"In one {self.unit}", count, *(rules if self.has_rules else [share]), "Lift"], rows
        )

    def pair_map(self) -> Markup:
        names = [_shown(label.label) for label in self.summary.labels if label.records]
        counts = self.summary.label_pairs[: len(names), : len(names)].tolist()

        def cell(row: int, column: int) -> Cell:
            both = counts[row][column]
            if row == column:
                return Cell(None)
            tooltip = f"{names[row]} and {names[column]}: {both:,} {self.unit}s"
            return Cell(both / counts[row][row], f"{100 * both / counts[row][row]:.0f}", tooltip)

        cells = [[cell(row, column) for column in range(len(names))] for row in range(len(names))]
        return heat_map(f"Labels in one {self.unit}", names, names, cells, cell_size=26)

    def plain(self) -> str:
        tables = [
            self.label_table(),
            self.mention_table(),
            self.spelling_table(),
            *self.apart_tables(),
            self.pair_table(),
        ]
        heading = (
            f"{_shown(self.title)}: {self.summary.records:,} {self.unit}s, "
            f"{self.mentions:,} mentions counted, {self.others:,} not counted"
        )
        return "\n\n".join([heading, *(table.plain() for table in tables if table.rows)])


def _left_out(item: Count) -> int:
    return sum(item.states) - item.mentions


@dataclass
class Statistics:
    whole: Section
    groups: list[Section]

    def basis(self) -> str:
        counted = " and ".join(self.whole.counted)
        return f"Only {counted} mentions count."

    def relatives(self) -> str:
        """In posts, many of the symptoms are those of the relative that the writer asks about."""
        whole = self.whole
        family = sum(label.states[STATES.index("family")] for label in whole.summary.labels)
        if not family or "family" in whole.counted:
            return ""
        return (
            f"Left out as a relative's: {family:,} of {whole.mentions + whole.others:,} mentions "
            f"({percent(family / (whole.mentions + whole.others))}%). If the texts ask on behalf "
            f"of relatives, as posts often do, add --count {','.join(whole.counted)},family."
        )

    def caveat(self) -> str:
        labels = self.whole.summary.labels
        unassessed = sum(label.states[STATES.index(None)] for label in labels)
        if not unassessed:
            return ""
        is_all = unassessed == self.whole.mentions + self.whole.others
        return (
            f"Negation was not assessed{'' if is_all else f' for {unassessed:,} mentions'}, so "
            "无发热 counts as 发热. Tag with a pipeline that has medner_assertion."
        )

    def comparisons(self) -> list[TextTable]:
        """The groups side by side."""
        if not self.groups:
            return []
        titles = [f"{_shown(group.title)} ({group.summary.records:,})" for group in self.groups]
        labels = [{x.label: x for x in group.summary.labels} for group in self.groups]
        terms = [{_key(x): x for x in group.summary.mentions} for group in self.groups]
        absent = Count("", "", 0, 0, [])
        shares = [
            [
                _shown(label),
                *(
                    percent(g.share(known.get(label, absent)))
                    for g, known in zip(self.groups, labels, strict=True)
                ),
            ]
            for label in self.whole.tops
        ]
        reaches = [
            [
                _name(item),
                *(
                    percent(g.reach(known.get(_key(item), absent)))
                    for g, known in zip(self.groups, terms, strict=True)
                ),
            ]
            for items in self.whole.tops.values()
            for item in items[:_COMPARED_MENTIONS]
        ]
        return [
            TextTable(["Share of mentions (%)", *titles], shares),
            TextTable([f"% of {self.whole.unit}s", *titles], reaches),
        ]

    def plain(self) -> str:
        parts = [self.whole.plain(), *(group.plain() for group in self.groups)]
        parts += [table.plain() for table in self.comparisons() if table.rows]
        return "\n\n".join(filter(None, [*parts, self.relatives(), self.caveat() or self.basis()]))


def _key(item: Count) -> tuple[str, str]:
    return item.label, item.text
