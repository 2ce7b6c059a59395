"""The rules in force, in the forms that are quickest to ask."""

import re
from functools import lru_cache

import numpy as np

from ...schema.roles import role_of
from ...text.folding import fold
from .rules import KIND_OF_ROLE, KINDS, MentionRole, Reply, combine, parse_rules, spelling_of
from .tables import EMPTY_MEANING, N_SYMBOLS, compile_tables

_NOTHING = "(?!)"


class CompiledRules:
    def __init__(self, sources: tuple[str, ...]) -> None:
        self._book = book = combine([parse_rules(source, "rules") for source in sources])
        self._meaning_of_word, self._lexicon, meanings, cues = compile_tables(book)
        self.tables = self._lexicon, meanings, cues
        self.kind_of = lru_cache(maxsize=1024)(self._kind_of)
        self.reply_of = lru_cache(maxsize=4096)(self._reply_of)
        self.meaning_of_heading = lru_cache(maxsize=1024)(self._meaning_of_heading)
        self.is_wording = lru_cache(maxsize=4096)(self._is_wording)
        wording = book.words_of("key_wording")
        words = "|".join(map(re.escape, sorted(wording, key=len, reverse=True))) or _NOTHING
        self._wording = re.compile(rf"(?:{words}|\([^()]*\)|[^\u3400-\u9fff])*+")
        # Searches that spare most texts the closer look.
        firsts = "".join({word[0] for word in book.replies})
        self.answer_sign = re.compile(rf"[:：?？(（=—\s|│]{self._any_form_of(firsts)}(?<![(（]\W)")
        self.transparent = re.compile(self._any_word("transparent"))
        lasts = [word[-1] for word in book.words_of("transparent")]
        self.transparent_sign = re.compile(self._any_form_of("".join(lasts)))
        self.sign_to_explain = re.compile(f"(?:{self._any_word('sign')})(?=.?待)")

    def _any_word(self, role: MentionRole) -> str:
        words = self._book.words_of(role)
        return "|".join("".join(map(self._any_form_of, word)) for word in words) or _NOTHING

    def _any_form_of(self, symbols: str) -> str:
        """A pattern for the characters that fold to one of these."""
        is_wanted = np.zeros(N_SYMBOLS, bool)
        is_wanted[list(map(ord, symbols))] = True
        forms = np.flatnonzero(is_wanted[self._lexicon.symbols]).tolist()
        return f"[{re.escape(''.join(map(chr, forms)))}]" if forms else _NOTHING

    def _kind_of(self, label: str) -> int:
        kind = self._book.kinds.get(fold(label)) or KIND_OF_ROLE.get(role_of(label), "unknown")
        return KINDS.index(kind)

    def _reply_of(self, words: str) -> Reply | None:
        return self._book.replies.get(spelling_of(words))

    def _is_wording(self, words: str) -> bool:
        return self._wording.fullmatch(spelling_of(words)) is not None

    def _meaning_of_heading(self, heading: str, name: str, is_block: bool) -> int:
        """However it is written, a heading acts as the word `heading:`, or else as `name:`."""
        spellings = [spelling_of(heading), spelling_of(name)]
        words = [
            f"{word}{end}" for end in ([":¶", ":"] if is_block else [":"]) for word in spellings
        ]
        forms = [form for word in [*words, spellings[0]] for form in (f"^{word}", word)]
        meanings = map(self._meaning_of_word.get, forms)
        return next(filter(None, meanings), EMPTY_MEANING)


compile_rules = lru_cache(maxsize=8)(CompiledRules)
