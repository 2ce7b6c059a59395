"""Carrying an answer back to the question in the turn before it."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from ...text.folding import fold
from ...text.structure.note import Structure
from .compiled import CompiledRules
from .rules import Reply
from .tables import NEGATED, UNCERTAIN
from .verdicts import Mentions, Stretch, Verdicts

# These read folded text.
_QUESTION = re.compile(r"[?吗么呢]|是否|有无|可有|(\w)[不没]\1|[不没否吧]\W*$|没有\W*$")
_CLAUSE = re.compile(r"[^\s,。.;!?~…、]+")
_PARTICLES = "啊呀呢哦噢哈啦吧嘛"
_DENIAL = re.compile(
    "(?:[都也还倒暂时目前现在从来一直基本已经好像]{0,4})(?:不怎么|没怎么|没有|[不没未无])(.{1,8}?)[了过的]*"
)
_DONE = re.compile("(.)[了过]")
_ALTERNATIVES, _ALL = "还是", "都"
# Only so much of a long turn is read: its end if it asks, and its start if it answers.
_TURN_CHARACTERS = 200
_OPENING_CLAUSES = 3


def carry_answers(
    structure: Structure, mentions: Mentions, verdicts: Verdicts, rules: CompiledRules
) -> None:
    text = fold(structure.text)
    for question, answer in pairwise(_speeches(structure)):
        start = max(question[0], question[1] - _TURN_CHARACTERS)
        asked = [
            mention
            for mention in mentions.within(start, question[1])
            if verdicts.is_asked(mention) and _is_questioned(structure, text, mentions, mention)
        ]
        if not asked:
            continue
        answer = answer[0], min(answer[1], answer[0] + _TURN_CHARACTERS)
        terms = {i: text[mentions.starts[i] : mentions.ends[i]] for i in asked}
        echoes = {
            text[mentions.starts[i] : mentions.ends[i]]: i for i in mentions.within(*answer)[::-1]
        }
        clauses = list(_CLAUSE.finditer(text, *answer))
        asking = text[start : question[1]]
        general = _general_reply(clauses[:_OPENING_CLAUSES], asking, rules)
        # 有 does not say which of several it means, nor does any short answer to A还是B.
        if general and general[0] != "no" and len(set(terms.values())) > 1:
            general = general if _ALL in text[slice(*general[1])] else None
        for mention, term in terms.items():
            if term in echoes and general is None or (term in echoes and general[0] != "no"):
                _copy_verdict(verdicts, echoes[term], mention)
            elif general and _ALTERNATIVES not in asking:
                verdicts.answer(mention, *general)
            elif partial := _partial_echo(clauses, term, terms):
                verdicts.answer(mention, *partial)


def _speeches(structure: Structure) -> Iterator[Stretch]:
    """What one side says, in one turn or several, before the other speaks."""
    for _, run in groupby(structure.turns, key=lambda turn: turn.role):
        turns = list(run)
        yield turns[0].body, turns[-1].end


def _is_questioned(structure: Structure, text: str, mentions: Mentions, mention: int) -> bool:
    """Whether its clause asks, unlike 考虑肺炎 or the start of 既然不发烧，还咳吗."""
    start, end = int(mentions.starts[mention]), int(mentions.ends[mention])
    first, past = structure.sentence_around(start, end)
    first, past = max(first, start - _TURN_CHARACTERS), min(past, end + _TURN_CHARACTERS)
    return bool(_QUESTION.search(text[first:past]))


def _general_reply(
    clauses: list[re.Match[str]], asking: str, rules: CompiledRules
) -> tuple[Reply, Stretch] | None:
    """The reply that names nothing: 没有, 嗯, or the question's own verb, as in 没做过 and 吃了."""
    agreed = None
    for clause in clauses:
        words = clause[0].rstrip(_PARTICLES)
        reply = rules.reply_of(words)
        if reply is None and (denial := _DENIAL.fullmatch(words)):
            is_verb = len(denial[1]) == 1 and re.search(
                f"{re.escape(denial[1])}[了过没不着]", asking
            )
            reply = "no" if is_verb else None
        elif reply is None and (done := _DONE.match(words)):
            reply = "yes" if re.search(f"{re.escape(done[1])}[了过没]", asking) else None
        # In 嗯，没有 the first word only shows that the question was heard.
        if reply == "agreed" or not words:
            agreed = agreed or (reply and (reply, clause.span()))
        else:
            return (reply, clause.span()) if reply else agreed
    return agreed


def _copy_verdict(verdicts: Verdicts, echo: int, mention: int) -> None:
    assertion, *cue = verdicts.found[:, echo].tolist()
    if assertion == NEGATED:
        verdicts.answer(mention, "no", (cue[0], cue[1]))
    elif assertion != UNCERTAIN:
        verdicts.answer(mention, "yes", (0, 0))


def _partial_echo(
    clauses: list[re.Match[str]], term: str, terms: dict[int, str]
) -> tuple[Reply, Stretch] | None:
    """A clause that repeats a character of this term alone: 不烧, or 咳得厉害."""
    others = "".join(other for other in terms.values() if other != term)
    own = set(term) - set(others) - set("不没无发")
    for clause in clauses:
        words = clause[0].rstrip(_PARTICLES)
        denial = _DENIAL.fullmatch(words)
        if denial and set(denial[1]) <= set(term) and own & set(denial[1]):
            return "no", clause.span()
        if words[:1] in own and words[1:2] in ("", *"了得的过着到"):
            return "yes", clause.span()
    return None
