"""Rules files: reading and checking one, and laying several over each other."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import filterfalse, product
from math import prod
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ...io.toml_files import parse_toml
from ...schema import roles
from ...schema.findings import ASSERTIONS
from ...text.folding import fold
from ...util.errors import MednerError

Kind = Literal[
    "symptom",
    "feeling",
    "diagnosis",
    "test",
    "treatment",
    "unknown",
    "habit",
    "attribute",
    "name",
    "wording",
]
Reach = Literal["mention", "list", "clause", "sentence", "paragraph", "section", "heading", "text"]
WordRole = Literal[
    "joiner", "filler", "tail", "comma", "clause", "sentence", "paragraph", "section"
]
Reply = Literal["no", "yes", "agreed", "unsure"]
MentionRole = Literal["transparent", "statement", "sign", "key_wording"]
KINDS, REACHES, ROLES = get_args(Kind), get_args(Reach), get_args(WordRole)
KIND_OF_ROLE: dict[roles.Role | None, Kind] = {
    roles.Role.SYMPTOM: "symptom",
    roles.Role.FINDING: "symptom",
    roles.Role.DIAGNOSIS: "diagnosis",
    roles.Role.FEELING: "feeling",
    roles.Role.HABIT: "habit",
    roles.Role.TEST: "test",
    roles.Role.MEDICINE: "treatment",
    roles.Role.DOSE: "treatment",
    roles.Role.TREATMENT: "treatment",
    roles.Role.SITE: "attribute",
    roles.Role.DEMOGRAPHIC: "attribute",
    roles.Role.IDENTIFIER: "name",
    roles.Role.WORDING: "wording",
}

MAX_RULES = 250
MAX_WORDS = 200_000
MAX_WORD_LENGTH = 50
NUMERALS = "0123456789〇零一二两三四五六七八九十半几"
_EFFECTS = {"assertion", "ends", "ends_after_mention"}
_NUMBER = re.compile(f"[#{NUMERALS}]+")
_WORD = re.compile("[~^]?{0}|{0}[$]".format("[^~^$\uffff-\U0010ffff]+"))
_CHOICE = re.compile(r"(\[[^\[\]{}]*\]|\{[^\[\]{}]*\})")

_split = BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)
Words = Annotated[list[str], _split]


class Rule(BaseModel):
    """docs/assertion.md explains each setting."""

    model_config = ConfigDict(extra="forbid")

    words: Words = []
    assertion: Literal[ASSERTIONS] | None = None  # type: ignore[valid-type]
    side: Literal["before", "after", "both"] = "before"
    reach: Reach = "clause"
    gap: int = Field(default=6, ge=0, le=1000)
    kinds: Annotated[list[Kind], _split] = list(KINDS[: KINDS.index("attribute")])
    commas: Literal["never", "alike", "any"] = "never"
    ends: Words = []
    ends_after_mention: Words = []
    overrides: Words = []
    needs: Words = []


class RulesFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    remove: Words = []
    labels: dict[Kind, Words] = {}
    lists: dict[str, Words] = {}
    grammar: dict[WordRole, Words] = {}
    answers: dict[Reply, Words] = {}
    mentions: dict[MentionRole, Words] = {}
    rules: dict[str, Rule] = {}


def spelling_of(words: str) -> str:
    """Words of a text, in the form that a rulebook has them."""
    return _NUMBER.sub("#", "".join(fold(words).split()))


def parse_rules(source: str, name: str) -> RulesFile:
    return parse_toml(RulesFile, source, name)


@dataclass
class Rulebook:
    """The rules in force. Words are folded and spelled out, with `#` for any number."""

    kinds: dict[str, Kind] = field(default_factory=dict)
    rules: dict[str, Rule] = field(default_factory=dict)
    rules_of_word: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    roles_of_word: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    replies: dict[str, Reply] = field(default_factory=dict)
    mention_roles: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    def words_of(self, role: MentionRole) -> list[str]:
        return [word for word, its_roles in self.mention_roles.items() if role in its_roles]

    def named(self, names: Iterable[str]) -> list[bool]:
        """For each rule, whether it is among `names`, itself or by its assertion."""
        wanted = set(names)
        return [name in wanted or rule.assertion in wanted for name, rule in self.rules.items()]


def combine(files: list[RulesFile]) -> Rulebook:
    """Later files add words, and replace the other settings that they name."""
    book, speller = Rulebook(), _Speller(files)
    for file in files:
        for word in speller.spell(file.remove, "remove"):
            forms = (word, f"^{word}", f"~{word}", f"{word}$")
            tables = (book.rules_of_word, book.roles_of_word, book.replies, book.mention_roles)
            removed = [table.pop(form, None) for table in tables for form in forms]
            if not any(removed):
                raise MednerError(f"remove: no rule has the word {word!r}.")
        for kind, labels in file.labels.items():
            book.kinds.update(dict.fromkeys(map(fold, labels), kind))
        for role, words in file.grammar.items():
            for word in speller.spell(words, f"grammar.{role}"):
                book.roles_of_word[word].add(role)
        for reply, words in file.answers.items():
            book.replies.update(dict.fromkeys(speller.spell(words, f"answers.{reply}"), reply))
        for use, words in file.mentions.items():
            for word in speller.spell(words, f"mentions.{use}"):
                book.mention_roles[word].add(use)
        for name, rule in file.rules.items():
            if name not in book.rules and not _EFFECTS & rule.model_fields_set:
                raise MednerError(
                    f"rules.{name}: a new rule needs `assertion` or `ends`. "
                    f"To add words to a rule, name one of: {', '.join(book.rules)}."
                )
            settings = rule.model_dump(exclude_unset=True)
            book.rules[name] = book.rules.get(name, rule).model_copy(update=settings)
            for word in speller.spell(rule.words, f"rules.{name}.words"):
                book.rules_of_word[word].add(name)
    if len(book.rules) > MAX_RULES:
        raise MednerError(f"more than {MAX_RULES} rules. One rule can hold many words.")
    for name, rule in book.rules.items():
        for other in (*rule.ends, *rule.ends_after_mention, *rule.overrides, *rule.needs):
            if other not in book.rules and other not in ASSERTIONS:
                raise MednerError(f"rules.{name}: {other!r} is neither a rule nor an assertion.")
    return book


class _Speller:
    """Spells out `[a|b]` and `{list}`, up to a total of MAX_WORDS."""

    def __init__(self, files: list[RulesFile]) -> None:
        self.room = MAX_WORDS
        self.lists: dict[str, list[str]] = {}
        for file in files:
            for name, words in file.lists.items():
                spelled = self.spell(words, f"lists.{name}")
                self.lists[name] = self.lists.get(name, []) + spelled

    def spell(self, patterns: list[str], where: str) -> list[str]:
        words = []
        for pattern in patterns:
            choices = [self._choices(part, where) for part in _CHOICE.split(pattern)]
            self.room -= prod(map(len, choices))
            if self.room < 0:
                raise MednerError(f"{where}: the rules spell out more than {MAX_WORDS:,} words.")
            if sum(max(map(len, each), default=0) for each in choices) > MAX_WORD_LENGTH:
                raise MednerError(f"{where}: a word has more than {MAX_WORD_LENGTH} characters.")
            words += [_NUMBER.sub("#", "".join(parts)) for parts in product(*choices)]
        for word in filterfalse(_WORD.fullmatch, words):
            raise MednerError(
                f"{where}: {word!r} is no word. It needs some text, at most one of ^, ~ and $, "
                f"and no character beyond U+FFFE."
            )
        return words

    def _choices(self, part: str, where: str) -> list[str]:
        if _CHOICE.fullmatch(part) is None:
            if set(part) & set("[]{}|"):
                raise MednerError(f"{where}: {part!r} is broken. Write choices as [a|b].")
            return ["".join(fold(part).split())]
        if part[0] == "[":
            return "".join(fold(part[1:-1]).split()).split("|")
        if part[1:-1] not in self.lists:
            raise MednerError(f"{where}: there is no list {part}.")
        return self.lists[part[1:-1]]
