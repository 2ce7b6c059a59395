"""Counting mentions, the records that have them, and the records that have two at once."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import count, islice, repeat
from typing import NamedTuple

import numpy as np

from ..io.cells import as_text
from ..io.tagged import Tagged
from ..schema.findings import ASSERTIONS, Findings
from ..schema.roles import Role, role_of
from ..text.folding import fold
from ..util.errors import MednerError
from ..util.wording import quoted
from .carried import column_named
from .counted_parts import counted_parts

MAX_GROUPS = 50
# Pairs are sought among this many of the commonest mentions.
PAIRED_MENTIONS = 300
# Nearly every note has these, so their pairs would crowd out the telling ones.
UNPAIRED_ROLES = (Role.DEMOGRAPHIC, Role.DOSE, Role.IDENTIFIER)
STATES = (*ASSERTIONS, None)
_BLOCK_RECORDS = 8192


class Count(NamedTuple):
    """For a label, `text` is empty. `states` has the mentions for each of `STATES`.

    `spellings` are the different ways in which a concept was written, the commonest first.
    """

    label: str
    text: str
    mentions: int
    records: int
    states: list[int]
    spellings: Sequence[str] = ()
    code: str = ""

    @property
    def left_out(self) -> int:
        return sum(self.states) - self.mentions

    def having(self, state: str | None) -> int:
        return self.states[STATES.index(state)]


class Pair(NamedTuple):
    first: Count
    second: Count
    records: int

    def measures(self, total: int) -> tuple[float, float, float, float]:
        """Support, the confidence of first → second and of the reverse, and lift."""
        first, second = self.first.records, self.second.records
        lift = self.records * total / (first * second)
        return self.records / total, self.records / first, self.records / second, lift


class Summary(NamedTuple):
    """Mentions and records are those that count. Each list has the commonest first."""

    records: int
    records_with_mentions: int
    labels: list[Count]
    mentions: list[Count]
    label_pairs: np.ndarray
    pairs: list[Pair]
    sections: list[tuple[str, int]]


class _Name(NamedTuple):
    label: str
    text: str = ""
    spellings: Sequence[str] = ()
    code: str = ""


def _numbering() -> defaultdict[Hashable, int]:
    return defaultdict(count().__next__)


class MentionCounts:
    """Every mention as three numbers, so that a record's rows may come in any order."""

    def __init__(self, records: Iterable[Tagged], by: str | None, per: str | None = None) -> None:
        """`per` is what is counted in place of records: a column of ids, or `PRESCRIPTION`."""
        spellings, groups, sections = _numbering(), _numbering(), _numbering()
        state_of = {state: code for code, state in enumerate(STATES)}
        owners, spelt, states, group_of = array("i"), array("i"), array("b"), array("b")
        section_of = array("i")
        # A patient with records in two groups is a member of both.
        members: defaultdict[int, set[int]] = defaultdict(set)
        known: dict[Hashable, int] = {}
        self.has_contexts = False
        for key, part in counted_parts(records, per):
            owner = known.setdefault(key, len(known))
            group, findings = groups[group_name(part, by)], part.findings
            if len(groups) > MAX_GROUPS:
                raise MednerError(f"--by {by}: past the limit of {MAX_GROUPS} different values.")
            members[group].add(owner)
            self.has_contexts |= part.text is not None or "context" in findings
            owners.extend(repeat(owner, len(findings["text"])))
            group_of.extend(repeat(group, len(findings["text"])))
            blank = [None] * len(findings["text"])
            concepts, codes = findings.get("concept") or blank, findings.get("code") or blank
            written = zip(findings["label"], findings["text"], concepts, codes, strict=True)
            section_of.extend(map(sections.__getitem__, findings.get("section") or blank))
            spelt.extend(map(spellings.__getitem__, written))
            check_assertions(findings)
            states.extend(map(state_of.__getitem__, findings["assertion"]))
        self.groups = {str(name): number for name, number in groups.items()}
        self._size, self._group_sizes = len(known), {n: len(own) for n, own in members.items()}
        self._group_of, self._owners, self._states = map(np.asarray, (group_of, owners, states))
        self._sections, self._section_of = list(sections), np.asarray(section_of)
        self._merge_spellings(list(spellings), np.asarray(spelt))

    def _merge_spellings(self, spellings: list, spelt: np.ndarray) -> None:
        """A concept is one term. So are CT, ct and ＣＴ, shown as they are most often spelt."""
        terms, labels = _numbering(), _numbering()
        term_of = np.zeros(len(spellings), np.int32)
        names: list[_Name] = []
        written: list[dict[str, str]] = []
        codes: defaultdict[int, dict[str, None]] = defaultdict(dict)
        # How often each label has each text.
        self.as_written: Counter[tuple[str, str]] = Counter()
        frequencies = np.bincount(spelt)
        for index in np.argsort(-frequencies, kind="stable").tolist():
            label, text, concept, code = spellings[index]
            term = term_of[index] = terms[label, fold(concept or text)]
            if len(terms) > len(names):
                names.append(_Name(label, concept or text))
                written.append({})
            written[term].setdefault(fold(text), text)
            if code:
                codes[term][code] = None
            self.as_written[label, text] += int(frequencies[index])
        self._term_names = [
            _Name(name.label, name.text, [*own.values()], "|".join(codes.get(term, ())))
            for term, (name, own) in enumerate(zip(names, written, strict=True))
        ]
        self._terms = term_of[spelt]
        self._label_of = np.array([labels[name.label] for name in names], np.int32)
        self.labels = [str(label) for label in labels]

    def summary(
        self,
        counted: Collection[str],
        labels: Collection[str],
        top: int | None,
        group: str | None = None,
        pair: Sequence[str] = (),
        unlisted: Collection[str] = (),
    ) -> Summary:
        """A mention that was not assessed counts too. No `labels` means all.

        With a `pair` of labels, each pair has a mention of the first and one of the second.
        The labels in `unlisted` are counted, but their mentions are in no list.
        """
        wanted = np.array([not labels or label in labels for label in self.labels], bool)
        chosen = wanted[self._label_of][self._terms]
        if group is not None:
            chosen &= self._group_of == self.groups[group]
        owners, terms, states = self._owners[chosen], self._terms[chosen], self._states[chosen]
        counts = np.array([state is None or state in counted for state in STATES])
        by_term = _Incidence(self._term_names, owners, terms, states, counts)
        label_names = [_Name(label) for label in self.labels]
        by_label = _Incidence(label_names, owners, self._label_of[terms], states, counts)

        paired = [x for x in self.labels if labels or role_of(x) not in UNPAIRED_ROLES]
        paired = [label for label in paired if label not in unlisted]
        in_sections = np.bincount(self._section_of[chosen][counts[states]]).tolist()
        sections = Counter(dict(zip(self._sections, in_sections, strict=False)))
        sides = ([pair[0]], [pair[1]]) if pair else (paired, paired)
        return Summary(
            self._size if group is None else self._group_sizes[self.groups[group]],
            by_label.records,
            by_label.ranked,
            [item for item in by_term.ranked if item.label not in unlisted],
            by_label.together(range(len(by_label.ranked))),
            by_term.pairs(*sides, top),
            [(str(name), size) for name, size in sections.most_common() if name and size],
        )


def check_assertions(findings: Findings) -> None:
    if unknown := set(findings["assertion"]).difference(STATES):
        raise MednerError(
            f"Unknown assertion {quoted(unknown.pop())}. "
            f"The known ones are {', '.join(ASSERTIONS)}."
        )


def group_name(part: Tagged, by: str | None) -> str:
    if by is None:
        return ""
    name = by if by in part.fields else column_named(part.fields, by, "--by")
    return as_text(part.fields[name]).strip() or "(empty)"


class _Incidence:
    """Which records have which items, be they terms or labels."""

    def __init__(
        self,
        names: Sequence[_Name],
        owners: np.ndarray,
        items: np.ndarray,
        states: np.ndarray,
        counts: np.ndarray,
    ) -> None:
        size, width = len(names), len(STATES)
        by_state = np.bincount(items * width + states, minlength=size * width).reshape(size, width)
        mentions = by_state @ counts
        keys = np.sort((owners * np.int64(size) + items)[counts[states]])
        owners, items = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        records = np.bincount(items, minlength=size)
        order = np.lexsort((-mentions, -records))
        present = order[by_state[order].any(axis=1)]
        self.ranked = [
            Count(
                names[i].label,
                names[i].text,
                int(mentions[i]),
                int(records[i]),
                by_state[i].tolist(),
                names[i].spellings,
                names[i].code,
            )
            for i in present.tolist()
        ]
        rank = np.zeros(size, np.int32)
        rank[present] = np.arange(len(present))
        self._ranks = rank[items]
        self._rows = np.cumsum(np.diff(owners, prepend=-1) > 0) - 1
        self.records = int(self._rows[-1]) + 1 if len(items) else 0

    def pairs(
        self, firsts: Collection[str], seconds: Collection[str], top: int | None
    ) -> list[Pair]:
        """Of the commonest items with one of the first labels, and with one of the second."""
        rows, columns = self._commonest(firsts), self._commonest(seconds)
        if rows == columns:
            together = np.triu(self.together(rows), 1)
        else:
            together = self.together([*rows, *columns])[: len(rows), len(rows) :]
        best = np.argsort(-together, axis=None, kind="stable")[: np.count_nonzero(together)][:top]
        return [
            Pair(self.ranked[rows[i]], self.ranked[columns[j]], int(together[i, j]))
            for i, j in zip(*np.divmod(best, len(columns)), strict=True)
        ]

    def _commonest(self, labels: Collection[str]) -> list[int]:
        ranks = (rank for rank, item in enumerate(self.ranked) if item.label in labels)
        return list(islice(ranks, PAIRED_MENTIONS))

    def together(self, chosen: Sequence[int]) -> np.ndarray:
        """For some places in `ranked`, how many records have each two of those items."""
        size = len(chosen)
        column_of = np.full(len(self.ranked), -1, np.int32)
        column_of[list(chosen)] = np.arange(size)
        columns = column_of[self._ranks]
        rows, columns = self._rows[columns >= 0], columns[columns >= 0]
        total = np.zeros((size, size), np.int64)
        for first in range(0, self.records, _BLOCK_RECORDS):
            part = slice(*rows.searchsorted([first, first + _BLOCK_RECORDS]))
            block = np.zeros((min(_BLOCK_RECORDS, self.records - first), size), np.float32)
            block[rows[part] - first, columns[part]] = 1
            total += (block.T @ block).astype(np.int64)
        return total
