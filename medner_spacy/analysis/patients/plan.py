"""The table's columns, and a patient's row and trace. Files, pandas and Spark all ask here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...io.cells import as_text
from ...io.headings import unique
from ...io.writers.columns import Column
from ...schema.roles import Role, role_of
from ...util.errors import Warn
from .census import Census
from .choosing import Wish, commonest_topics, wished_topics
from .claims import Allergies, is_allergy, text_column
from .facts import Decision, Evidence, Passage, Weighed, as_number
from .naming import naming_of
from .person import Age, Sex, is_age

_AGE, _SEX, _FIRST_TOPIC = range(3)
_REMEMBERED = 2**15
_WHOLE_NUMBERS = ("record", "start", "end")
# Not `text`, or the trace would pass for tagged output.
_TRACE_NAMES = """
    heading cell used remark mention label concept assertion cue result unit date site section
    record source_file column start end context""".split()  # noqa: SIM905


class Row(NamedTuple):
    """`trace` has a row for each finding that bears on a cell."""

    cells: list[str | float | None]
    trace: list[tuple]


class Plan:
    """`columns` and `trace_columns` are those that follow the ids."""

    def __init__(
        self, ids: Sequence[str], wishes: Sequence[Wish], pick: str, census: Census, warn: Warn
    ) -> None:
        if wishes:
            self._chosen = wished_topics(wishes, census, warn)
        else:
            self._chosen = commonest_topics(census, pick, warn)
        if not census.is_assessed:
            warn(
                "Negation was not assessed, so cells say `mentioned`, which may be a denial. "
                "Tag with a pipeline that has medner_assertion."
            )
        self._topics: list[Any] = [Age(), Sex(), *self._chosen, Allergies()]
        self.columns = _renamed(ids, [c for topic in self._topics for c in topic.columns])
        self.trace_columns = _renamed(ids, [*map(_trace_column, _TRACE_NAMES)])
        self._firsts = [0]
        for topic in self._topics:
            self._firsts.append(self._firsts[-1] + len(topic.columns))
        self._routes: dict[tuple, list[tuple[int, bool]]] = {}

    def row(self, passages: Sequence[Passage], *, traced: bool = True) -> Row:
        row = Row([None] * len(self.columns), [])
        for index, evidence in sorted(self._evidence(passages).items()):
            decision, first = self._topics[index].decide(evidence), self._firsts[index]
            row.cells[first : first + len(decision.cells)] = decision.cells
            if traced:
                row.trace.extend(self._trace(decision, first))
        return row

    def _evidence(self, passages: Sequence[Passage]) -> dict[int, list[Evidence]]:
        """By the topic's place."""
        found, allergies = defaultdict(list), len(self._topics) - 1
        for passage in passages:
            for position, fact in enumerate(passage.facts):
                routes = self._routes.get(fact.term)
                if routes is None:
                    routes = self._route(fact.term)
                if fact.assertion == "allergy" and (allergies, False) not in routes:
                    routes = [*routes, (allergies, False)]
                for index, is_narrower in routes:
                    found[index].append(Evidence(passage, position, fact, is_narrower))
        return found

    def _route(self, term: tuple) -> list[tuple[int, bool]]:
        """The topics that such a finding bears on, and whether it is narrower than each."""
        routes, label = [], term[0]
        if role_of(label) is Role.DEMOGRAPHIC:
            routes.append((_AGE if is_age(label) else _SEX, False))
        elif naming := naming_of(*term):
            for index, topic in enumerate(self._chosen, _FIRST_TOPIC):
                if (is_narrower := topic.is_narrower(naming)) is not None:
                    routes.append((index, is_narrower))
            if is_allergy(naming):
                routes.append((len(self._topics) - 1, False))
        if len(self._routes) >= _REMEMBERED:
            self._routes.clear()
        self._routes[term] = routes
        return routes

    def _trace(self, decision: Decision, first: int) -> Iterator[tuple]:
        cells = [as_text(plain_number(cell)) for cell in decision.cells]
        for weighed in sorted(decision.weighed, key=lambda weighed: not weighed.is_used):
            yield _trace_row(self.columns[first + weighed.cell].name, cells[weighed.cell], weighed)


def plain_number(cell: Any) -> Any:
    """120, and not 120.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _trace_row(heading: str, cell: str, weighed: Weighed) -> tuple:
    """In the order of `_TRACE_NAMES`."""
    passage, _, fact, _ = weighed.evidence
    return (
        heading,
        cell or None,
        "yes" if weighed.is_used else "no",
        weighed.remark or None,
        fact.text,
        fact.label,
        fact.concept or None,
        fact.assertion or None,
        fact.cue or None,
        as_text(fact.result) or None,
        fact.unit or None,
        as_text(fact.date) or passage.day or None,
        fact.site or None,
        fact.section or None,
        _whole(passage.record),
        passage.source or None,
        passage.column or None,
        _whole(fact.start),
        _whole(fact.end),
        fact.context or None,
    )


def _whole(cell: Any) -> int | None:
    if cell is None or isinstance(cell, int):
        return cell
    number = as_number(cell)
    return None if number is None else int(number)


def _trace_column(name: str) -> Column:
    return Column(name, [int], "int64") if name in _WHOLE_NUMBERS else text_column(name)


def _renamed(ids: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    names = unique([*ids, *(column.name for column in columns)])[len(ids) :]
    return [column._replace(name=name) for column, name in zip(columns, names, strict=True)]
