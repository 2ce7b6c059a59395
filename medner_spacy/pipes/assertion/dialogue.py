"""Carrying an answer back to the question in the turn before it."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from ...text.folding import fold
from ...text.structure.note import Structure
from .compiled import CompiledRules
from .rules import Reply
from .tables import ALLERGY, NEGATED
from .verdicts import IS_SUBSTANCE, Mentions, Stretch, Verdicts

# These read folded text.
_QUESTION = re.compile(r"[?吗么呢]|是否|有无|可有|(\w)[不没]\1|(?:[不没否吧]|没有)(?!\w)")
_CLAUSE = re.compile(r"[^\s,。.;!?~…]+")
_PADDING = re.compile("^(?:医生|大夫|[哦噢额呃啊]+)|(?:[啊呀呢哦噢哈啦吧嘛]|医生|大夫)+$")
_CORE = re.compile(
    "(?:[这那][个些]?|[我他她都也还倒就]|孩子|宝宝|目前|暂时|现在|最近|平时|以前|从来|一直|基本上?|已经"
    "|好像|应该|完全|确实|一点|有时候?(?=[会有])|(?:偶尔|经常|晚上|昨天|今天|稍微|会|是)(?=[会有没]))*+"
    r"(.{1,6}?)\1{0,3}[的了过]*"
)
_DENIAL = re.compile(
    "(?:[都也还倒]|暂时|目前|现在|从来|一直|基本|已经|好像){0,2}"
    "(?:不怎么|没怎么|不太|不咋|没有|[不没未无])(.{1,8}?)[了过的]*"
)
_AFFIRMATION = re.compile("(?:[都也还]|已经|有点|有些|偶尔|一直){0,2}(.)(?:[了得的过着到啊]|$)")
_VERBS = "吃服用喝打输涂擦做查拍验量测得患犯抽"
_SPOKEN = str.maketrans("痛疼热泻", "疼痛烧拉")
_ASKS_ALLERGY = re.compile("过敏")
_NAMES_ALLERGEN = re.compile("(?:[有对就是还和及跟、类药]|过敏)*")
# Only so much of a long speech is read: its end if it asks, and its start if it answers.
_CHARACTERS_READ = 200
_OPENING_CLAUSES = 3

_Said = tuple[Reply, Stretch]


class Dialogue:
    def __init__(
        self, structure: Structure, mentions: Mentions, verdicts: Verdicts, rules: CompiledRules
    ) -> None:
        self._structure, self._text = structure, fold(structure.text)
        self._mentions, self._verdicts, self._rules = mentions, verdicts, rules
        self._bounds = list(zip(mentions.starts.tolist(), mentions.ends.tolist(), strict=True))

    def carry_answers(self) -> None:
        for (first, middle, role), (start, last, _) in pairwise(self._speeches()):
            question = max(first, middle - _CHARACTERS_READ), middle
            answer = start, min(last, start + _CHARACTERS_READ)
            if role == "clinician":
                self._read_will_as_does(question)
            if asked := [m for m in self._mentions.within(*question) if self._is_asked(m)]:
                self._answer(asked, self._text[slice(*question)], answer)
            if allergy := _ASKS_ALLERGY.search(self._text, *question):
                self._find_allergens(answer, allergy.span())

    def _speeches(self) -> Iterator[tuple[int, int, str]]:
        """What one side says, in one turn or several, before the other speaks."""
        for role, run in groupby(self._structure.turns, key=lambda turn: turn.role):
            turns = list(run)
            yield turns[0].body, turns[-1].end, role

    def _read_will_as_does(self, question: Stretch) -> None:
        """A patient's 会不会头晕 asks about the future, but a doctor's about the present."""
        for mention in self._mentions.within(*question):
            _, start, end = self._verdicts.found[:, mention].tolist()
            if self._text[start:end] == "会不会":
                self._verdicts.doubt(mention)

    def _term(self, mention: int) -> str:
        return self._text[slice(*self._bounds[mention])]

    def _is_asked(self, mention: int) -> bool:
        """Unlike 考虑肺炎, or the fever of 既然不发烧，还咳吗."""
        if not self._verdicts.is_asked(mention):
            return False
        start, end = self._bounds[mention]
        first, past = self._structure.sentence_around(start, end)
        first, past = max(first, start - _CHARACTERS_READ), min(past, end + _CHARACTERS_READ)
        if self._verdicts.found[0, mention] == NEGATED:
            clause = _CLAUSE.match(self._text, start, past)
            first, past = end, min(clause.end() + 1 if clause else end, past)
        return bool(_QUESTION.search(self._text, first, past))

    def _answer(self, asked: list[int], asking: str, answer: Stretch) -> None:
        terms = set(map(self._term, asked))
        echoes = {self._term(mention): mention for mention in self._mentions.within(*answer)[::-1]}
        clauses = [
            (words, clause.span())
            for clause in _CLAUSE.finditer(self._text, *answer)
            if (words := _PADDING.sub("", clause[0]))
        ]
        general = self._general_reply(clauses[:_OPENING_CLAUSES], asking)
        # 有 does not say which of several it means, but 没有 and 都有 mean them all.
        several = sum(not self._rules.transparent.fullmatch(term) for term in terms) > 1
        if general and several:
            reply, (start, end) = general
            general = general if reply == "no" or "都" in self._text[start:end] else None
        elif not several:
            # To 对青霉素过敏吗, 不过敏 answers for the drug too.
            for term in filter(self._rules.transparent.fullmatch, sorted(terms & echoes.keys())):
                general = general or self._said_of(echoes[term])
        for mention in asked:
            term = self._term(mention)
            if term in echoes:
                said = self._said_of(echoes[term]) or general
            else:
                said = _partial_echo(clauses, term, terms) or general
            if said:
                self._verdicts.answer(mention, *said)

    def _general_reply(self, clauses: list[tuple[str, Stretch]], asking: str) -> _Said | None:
        """The reply that names nothing: 没有, 嗯, or the question's verb, as in 没做过 and 吃了."""
        agreed: _Said | None = None
        verbs = set(_VERBS) & set(asking)
        for words, stretch in clauses:
            reply = self._short_reply(words) or _echoed_reply(words, verbs)
            if reply != "agreed":
                return (reply, stretch) if reply else agreed
            # In 嗯，没有 the first word only shows that the question was heard.
            agreed = agreed or (reply, stretch)
        return agreed

    def _short_reply(self, words: str) -> Reply | None:
        """An answer word, perhaps said twice or with words around it that add nothing."""
        core = _CORE.fullmatch(words)
        return self._rules.reply_of(words) or (self._rules.reply_of(core[1]) if core else None)

    def _said_of(self, echo: int) -> _Said | None:
        """What the answer says where it repeats the term."""
        assertion, start, end = self._verdicts.found[:, echo].tolist()
        if assertion == NEGATED:
            return "no", (start, end)
        # The classes before allergy leave it in doubt, or make it a relative's: 我爸有哮喘.
        return ("yes", (start, end)) if assertion >= ALLERGY else None

    def _find_allergens(self, answer: Stretch, cue: Stretch) -> None:
        """对什么药过敏？ may be answered with names alone."""
        for clause in list(_CLAUSE.finditer(self._text, *answer))[:_OPENING_CLAUSES]:
            named = self._mentions.within(*clause.span())
            rest = _PADDING.sub("", clause[0])
            for mention in named:
                rest = rest.replace(self._term(mention), "")
            if not (_NAMES_ALLERGEN.fullmatch(rest) or self._rules.reply_of(rest) == "agreed"):
                return
            for mention in named:
                if IS_SUBSTANCE[self._mentions.kinds[mention]]:
                    self._verdicts.name_allergen(mention, cue)


def _partial_echo(clauses: list[tuple[str, Stretch]], term: str, terms: set[str]) -> _Said | None:
    """A clause that repeats a character of this term alone: 不烧, or 咳得厉害."""
    own = _characters(term).difference("不没无发", *map(_characters, terms - {term}))
    for words, stretch in clauses:
        if reply := _echoed_reply(words, own):
            return reply, stretch
    return None


def _characters(term: str) -> set[str]:
    return {*term, *term.translate(_SPOKEN)}


def _echoed_reply(words: str, echoed: set[str]) -> Reply | None:
    if denial := _DENIAL.fullmatch(words):
        return "no" if set(denial[1]) <= echoed else None
    affirmation = _AFFIRMATION.match(words)
    return "yes" if affirmation and affirmation[1] in echoed else None
