"""The page of `medner stats`: lists of counts, each of which opens onto its examples."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ..io.sources import Source
from ..io.tagged import read_tagged
from ..pages.charts import Bar, Cell, bar_chart, heat_map
from ..pages.rendering import templates_of
from ..pages.tables import Swatch
from ..pages.words import say
from ..schema.roles import Role, role_of
from ..text.folding import fold
from .counting import PAIRED_MENTIONS, Count
from .examples import Topic, find_examples
from .groups import is_background
from .report import Statistics
from .sections import Section

# These keep the page small, however many labels and groups there are.
MOST_LABELS = 30
_MOST_GROUP_COUNTS = 3000
_MOST_EXAMPLES = 4000


class Listed(NamedTuple):
    """A count in a list. Its bar is `size` long, and its examples are those of `topic`."""

    item: Count
    size: int
    topic: Topic


class Lists:
    """A section's counts, as the page lists them."""

    def __init__(self, section: Section, top: int) -> None:
        self.section = section
        commonest = islice(section.tops.items(), MOST_LABELS)
        tops = sorted(commonest, key=lambda top: is_background(top[0]))
        self.tops = {label: self.counted(items[:top]) for label, items in tops}
        self.left_out = self._listed(section.most_left_out, section.apart, lambda x: x.left_out)
        self.allergens = self._listed(section.allergens, ["allergy"], lambda x: x.having("allergy"))

    def _listed(
        self, items: list[Count], states: Sequence[str | None], size: Callable[[Count], int]
    ) -> list[Listed]:
        group = self.section.group
        return [Listed(x, size(x), Topic(group, x.label, fold(x.text), (*states,))) for x in items]

    def counted(self, items: list[Count]) -> list[Listed]:
        return self._listed(items, [*self.section.request.counted, None], lambda x: x.records)

    def __iter__(self) -> Iterator[Listed]:
        for own in (*self.tops.values(), self.left_out, self.allergens):
            yield from own


class GroupLists(NamedTuple):
    title: str
    lists: Lists
    leaders: list[Listed]
    typical: list[Listed]


def write_page(
    result: Statistics, sources: Sequence[Source], path: Path, examples: int, *, has_contexts: bool
) -> None:
    request, compared = result.whole.request, result.compared
    whole = Lists(result.whole, request.top)
    n_lists = len(result.groups) * len(whole.tops)
    group_top = max(1, _MOST_GROUP_COUNTS // max(1, n_lists))
    groups = []
    for title, section in zip(compared.titles, result.groups, strict=True):
        lists = Lists(section, group_top)
        leaders, typical = compared.leaders(section), compared.typical(section)
        groups.append(GroupLists(title, lists, lists.counted(leaders), lists.counted(typical)))

    wanted = _wanted(whole, groups, examples if has_contexts else 0)
    # The first reading gave the warnings.
    found = find_examples(read_tagged(sources, lambda _: None), wanted, request, result.whole.mask)
    page = templates_of(__package__).get_template("statistics.html")
    text = page.render(
        result=result,
        request=request,
        inputs=[source.name for source in sources],
        whole=whole,
        groups=groups,
        examples=found,
        lacks_contexts=examples and not has_contexts,
        paired=PAIRED_MENTIONS,
        most_labels=MOST_LABELS,
        pair_map=_pair_map,
        section_chart=_section_chart,
        Cell=Cell,
    )
    path.write_text(text, encoding="utf-8")


def _wanted(whole: Lists, groups: list[GroupLists], examples: int) -> dict[Topic, int]:
    """How many examples to find for each count. Among many groups, each count gets fewer."""
    in_groups = [x for own in groups for x in (*own.lists, *own.leaders, *own.typical)]
    fewer = min(examples, max(1, _MOST_EXAMPLES // max(1, len(in_groups))))
    wanted = {listed.topic: min(listed.size, fewer) for listed in in_groups}
    wanted |= {listed.topic: min(listed.size, examples) for listed in whole}
    # An age or a sex stands in the very sentence that says who the patient is.
    return {topic: n for topic, n in wanted.items() if role_of(topic.label) is not Role.DEMOGRAPHIC}


def _section_chart(section: Section) -> Markup:
    commonest = section.summary.sections[: section.request.top]
    bars = [Bar(section.shown(name), size, f"{size:,}") for name, size in commonest]
    return bar_chart(say("Mentions by section", "各章节的提及次数"), bars)


def _pair_map(section: Section) -> Markup:
    names = [Swatch(label.label) for label in section.summary.labels if label.records][:MOST_LABELS]
    counts = section.summary.label_pairs[: len(names), : len(names)].tolist()

    def cell(row: int, column: int) -> Cell:
        both, having = counts[row][column], counts[row][row]
        if row == column:
            return Cell(None)
        return Cell(both / having, f"{100 * both / having:.0f}", f"{both:,} / {having:,}")

    cells = [[cell(row, column) for column in range(len(names))] for row in range(len(names))]
    title = say("Labels in one {}", "同一{}中的类型", section.request.unit)
    return heat_map(title, names, names, cells)
