"""One note's mentions judged: first by the cues around them, then by the answers to them."""

import numpy as np

from ...schema.findings import ASSERTIONS, RELATIVE
from ...text.structure.note import Structure
from .compiled import CompiledRules
from .dialogue import Dialogue
from .outline import Outline
from .rules import KINDS
from .scopes import assess
from .tables import PRESENT, SPACE, WORDING
from .verdicts import IS_SUBSTANCE, Mentions, Scope, Verdicts

_NO_LANDMARKS = np.zeros((0, 4), np.int64)
_SYMPTOM, _DIAGNOSIS, _HABIT = map(KINDS.index, ("symptom", "diagnosis", "habit"))
_QUIT, _SOUGHT = "戒", "待"


def judge(
    structure: Structure, mentions: Mentions, rules: CompiledRules
) -> tuple[list[str], list[str | None], list[str | None]]:
    """Each mention's assertion, the words that decided it, and whom it is about."""
    text, outline = structure.text, Outline(structure, rules)
    verdicts = Verdicts(_assess(structure, outline, mentions, rules))
    for subject, reply, cue, scope in outline.answers:
        answered = mentions.within(*subject)
        if scope is Scope.ASKED:
            answered = list(filter(verdicts.is_asked, answered))
        elif scope is Scope.LAST_LIST:
            answered = _last_list(text, subject[1], answered, mentions, rules)
        for mention in answered:
            verdicts.answer(mention, reply, cue)
    if structure.turns:
        Dialogue(structure, mentions, verdicts, rules).carry_answers()
    numbers, starts, ends = verdicts.found.tolist()
    # A heading's cue may end with its line break, and a column's is outside the text.
    cues = [
        None if number == PRESENT else text[start:end].rstrip() if end > 0 else structure.column
        for number, start, end in zip(numbers, starts, ends, strict=True)
    ]
    about = [RELATIVE if is_theirs else None for is_theirs in verdicts.of_relatives().tolist()]
    return [ASSERTIONS[number] for number in numbers], cues, about


def _last_list(
    text: str, end: int, candidates: list[int], mentions: Mentions, rules: CompiledRules
) -> list[int]:
    """The candidates that nothing but wording parts from `end`, or from each other."""
    listed = []
    for mention in reversed(candidates):
        if not rules.is_wording(text[mentions.ends[mention] : end]):
            break
        listed.append(mention)
        end = mentions.starts[mention]
    return listed


def _assess(
    structure: Structure, outline: Outline, mentions: Mentions, rules: CompiledRules
) -> np.ndarray:
    starts, ends, kinds = mentions
    if _SOUGHT in structure.text:
        signs = [sign.end() for sign in rules.sign_to_explain.finditer(structure.text)]
        kinds = np.where(np.isin(ends, signs) & (kinds == _DIAGNOSIS), _SYMPTOM, kinds)
    lead = _column_words(structure)
    points = np.frombuffer(bytearray(lead + structure.text, "utf-32-le"), np.uint32)
    landmarks = (
        np.array(sorted(outline.landmarks, key=_order)) if outline.landmarks else _NO_LANDMARKS
    )
    shift = len(lead)
    for start, end in outline.blanks:
        points[start + shift : end + shift] = SPACE
    if lead:
        starts, ends = starts + shift, ends + shift
        landmarks = landmarks + np.array([shift, shift, 0, 0])
    if _QUIT in structure.text:
        # The 戒 of 戒烟 is a cue, though it is part of the mention.
        quits = points[np.minimum(starts, len(points) - 1)] == ord(_QUIT)
        starts = starts + (quits & (kinds == _HABIT) & (ends - starts > 1))
    assessed = assess(points, starts, ends, kinds, landmarks, *rules.tables)
    if (is_transparent := _transparent(structure.text, mentions, rules)) is not None:
        # 过敏 is a mention itself, and a cue for the substance beside it.
        as_words = np.where(is_transparent, WORDING, kinds)
        again = assess(points, starts, ends, as_words, landmarks, *rules.tables)
        assessed = np.where(IS_SUBSTANCE[as_words], again, assessed)
    if lead:
        assessed[:, 1:] -= shift
    return assessed


def _order(landmark: tuple[int, int, int, int]) -> tuple[int, int]:
    """At one place a heading comes last, or what it opens would be stopped."""
    return landmark[0], landmark[3]


def _column_words(structure: Structure) -> str:
    """A column that is no known heading, such as 母亲所患疾病, may still hold cues."""
    column = structure.column
    return "" if column.isascii() or structure.headings.names_of_column(column) else f"{column}："


def _transparent(text: str, mentions: Mentions, rules: CompiledRules) -> np.ndarray | None:
    """Which mentions the cues are read in, if any."""
    if not rules.transparent_sign.search(text):
        return None
    bounds = zip(mentions.starts.tolist(), mentions.ends.tolist(), strict=True)
    found = [rules.transparent.fullmatch(text, start, end) is not None for start, end in bounds]
    return np.array(found) if any(found) else None
