"""The figures of all the records, or of one group, as tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

from ..pages.masking import Mask
from ..pages.tables import Swatch, TextTable, percent, shortened
from ..pages.words import ASSERTION_NAMES, FIELD_NAMES, Phrase, say
from ..schema.findings import ASSERTIONS
from .counted_parts import PRESCRIPTION
from .counting import Count, Summary

MENTIONS = Phrase("Mentions", "提及次数")
_NAME_CHARACTERS = 40
_SHOWN_SPELLINGS = 6


class Request(NamedTuple):
    """The options of `medner stats` that decide the figures."""

    counted: Sequence[str]
    by: str | None
    per: str | None
    pair: Sequence[str]
    labels: Sequence[str]
    top: int

    @property
    def unit(self) -> Phrase:
        """What is counted."""
        if self.per == PRESCRIPTION:
            return Phrase(PRESCRIPTION, "处方")
        return Phrase("record", "记录") if self.per is None else Phrase("patient", "患者")

    @property
    def units(self) -> Phrase:
        return Phrase(f"{self.unit.capitalize()}s", f"{self.unit.zh}数")

    @property
    def share_of_units(self) -> Phrase:
        return say("% of {}s", "占{}（%）", self.unit)

    @property
    def has_rules(self) -> bool:
        """Whether pairs are given as association rules."""
        return bool(self.pair) or self.per == PRESCRIPTION


@dataclass
class Section:
    group: str | None
    summary: Summary
    request: Request
    mask: Mask

    @property
    def title(self) -> str:
        return "All" if self.group is None else self.group

    @cached_property
    def mentions(self) -> int:
        return sum(label.mentions for label in self.summary.labels)

    @property
    def others(self) -> int:
        return sum(label.left_out for label in self.summary.labels)

    @property
    def apart(self) -> list[str]:
        return [state for state in ASSERTIONS if state not in self.request.counted]

    def share(self, item: Count) -> float:
        return item.mentions / (self.mentions or 1)

    def reach(self, item: Count) -> float:
        return item.records / self.summary.records

    def shown(self, text: str) -> str:
        return shortened(self.mask.mention(text), _NAME_CHARACTERS)

    def name(self, item: Count) -> str:
        return f"{self.shown(item.text)} ({_label(item)})"

    def spellings(self, item: Count) -> str:
        """How a concept was written, where that is not just its standard name."""
        if list(item.spellings) == [item.text]:
            return ""
        more = len(item.spellings) - _SHOWN_SPELLINGS
        shown = " ".join(map(self.shown, item.spellings[:_SHOWN_SPELLINGS]))
        return say("{} and {:,} more", "{} 及另外 {:,} 种", shown, more) if more > 0 else shown

    @cached_property
    def by_share(self) -> list[Count]:
        return sorted(self.summary.labels, key=lambda label: -label.mentions)

    @cached_property
    def tops(self) -> dict[str, list[Count]]:
        tops: dict[str, list[Count]] = {label.label: [] for label in self.by_share}
        for item in self.summary.mentions:
            if item.mentions and len(tops[item.label]) < self.request.top:
                tops[item.label].append(item)
        return {label: items for label, items in tops.items() if items}

    def _most(self, size: Callable[[Count], int]) -> list[Count]:
        return nlargest(self.request.top, filter(size, self.summary.mentions), key=size)

    @cached_property
    def most_left_out(self) -> list[Count]:
        return self._most(lambda item: item.left_out)

    @cached_property
    def allergens(self) -> list[Count]:
        return self._most(lambda item: item.having("allergy"))

    def _counts(self, item: Count) -> list[str]:
        return [f"{item.records:,}", percent(self.reach(item)), f"{item.mentions:,}"]

    @property
    def _count_headings(self) -> list[str]:
        return [self.request.units, self.request.share_of_units, MENTIONS]

    def label_table(self) -> TextTable:
        rows = [[_label(x), *self._counts(x), percent(self.share(x))] for x in self.by_share]
        share = Phrase("Share (%)", "占提及（%）")
        return TextTable([FIELD_NAMES["label"], *self._count_headings, share], rows)

    def mention_table(self) -> TextTable:
        rows = [
            [self.name(item), *self._counts(item), f"{item.left_out:,}"]
            for items in self.tops.values()
            for item in items
        ]
        return TextTable(["Top mentions", *self._count_headings, "Not counted"], rows)

    def spelling_table(self) -> TextTable:
        rows = [[self.name(x), self.spellings(x)] for items in self.tops.values() for x in items]
        return TextTable(["Concept", "Written as"], [row for row in rows if row[1]])

    def _apart_table(self, title: str, items: list[Count]) -> TextTable:
        rows = [
            [
                self.name(item) if item.text else _label(item),
                *(f"{item.having(state):,}" for state in self.apart),
                f"{item.mentions:,}",
            ]
            for item in items
        ]
        states = [Phrase(state.capitalize(), ASSERTION_NAMES[state].zh) for state in self.apart]
        return TextTable([title, *states, Phrase("Counted", "已计入")], rows)

    def apart_by_label(self) -> TextTable:
        labels = [label for label in self.summary.labels if label.left_out]
        labels.sort(key=lambda label: -label.left_out)
        return self._apart_table(Phrase("Not counted", "未计入"), labels)

    def pair_table(self) -> TextTable:
        request, rows = self.request, []
        for pair in self.summary.pairs[: request.top]:
            support, forward, backward, lift = pair.measures(self.summary.records)
            shares = (support, forward, backward) if request.has_rules else (support,)
            name = f"{self.name(pair.first)} + {self.name(pair.second)}"
            rows.append([name, f"{pair.records:,}", *map(percent, shares), f"{lift:.2f}"])
        rules = [
            Phrase("Support (%)", "支持度（%）"),
            Phrase("Confidence → (%)", "置信度 →（%）"),
            Phrase("Confidence ← (%)", "置信度 ←（%）"),
        ]
        title = say("In one {}", "同一{}中", request.unit)
        measures = rules if request.has_rules else [request.share_of_units]
        return TextTable([title, request.units, *measures, Phrase("Lift", "提升度")], rows)

    def plain(self, title: str) -> str:
        tables = [
            self.label_table(),
            self.mention_table(),
            self.spelling_table(),
            self.apart_by_label(),
            self._apart_table("Most often not counted", self.most_left_out),
            self.pair_table(),
        ]
        heading = (
            f"{title}: {self.summary.records:,} {self.request.unit}s, "
            f"{self.mentions:,} mentions counted, {self.others:,} not counted"
        )
        return "\n\n".join([heading, *(table.plain() for table in tables if table.rows)])


def _label(item: Count) -> Swatch:
    return Swatch(shortened(item.label, _NAME_CHARACTERS))
