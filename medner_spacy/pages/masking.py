"""Hiding who a patient is, in the mentions and contexts that a report quotes.

It hides what was found or has a plain form. So it lowers the risk, and is no anonymisation.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from ahocorasick_rs import AhoCorasick

from ..schema.gold import alternatives
from ..schema.identifiers import looks_like_identifier, shipped_terms
from ..schema.roles import Role, role_of
from ..text.folding import fold

HIDDEN = "●"
_JUDGED_TERMS = 200
# Read on folded text, in which digits, letters and colons have their ASCII forms.
_PLAIN_FORMS = re.compile(
    r"""
    (?: 姓\s*名 | 联系人 | 签[名字] | 医[师生]签?名 | [住地]址 | 单位名称 | 工作单位
      | 出生(?:日期|地)? | 电话 | 手机 | 微信 | (?:身份证|住院|门诊|病案|病历|床|卡)号?码? ) \s*:\s*
        (?P<value> [^\s,。;:]{1,30} )
    | (?: 现住 | 家住 | 出生于 | 居住于 | 籍贯 ) :? (?P<place> [^\s,。;:]{2,30} )
    | [\u4e00-\u9fff]{2,12} (?: 县 | (?<!农)村 | (?<!大)小区 | 街道 )
    # Not an amount such as 1000000iu, nor the decimals of one.
    | (?<![\d.]) (?: \d{17}[\dx] | \d{11,} | \d{3,4}[- ]\d{3,4}[- ]?\d{4}
                   | \d{6,}(?![\d./a-zμ×]|\s*单位) )
    | [a-z0-9._-]{1,64} @ [a-z0-9.-]+
    """,
    re.VERBOSE,
)


def is_identifier(label: str) -> bool:
    return any(role_of(name) is Role.IDENTIFIER for name in alternatives(label))


class Mask:
    """`labels` are those whose mentions identify someone. Calling it hides them in a text."""

    def __init__(
        self, mentions: Mapping[tuple[str, str], int], asked_for: Collection[str] = ()
    ) -> None:
        """`mentions` counts each (label, text) in the data. A label that is `asked_for` shows."""
        identifying = _identifying_labels(mentions)
        self.labels = identifying.difference(asked_for)
        self._asked_for = {text for x, text in mentions if x in asked_for and x in identifying}
        names = _names(mentions, self.labels)
        self._matcher = AhoCorasick(names) if names else None

    def __call__(self, text: str, names: Iterable[str] = ()) -> str:
        """The text at the same length. `names` are those that this text is known to have."""
        folded = fold(text)
        stretches = [match.span(match.lastgroup or 0) for match in _PLAIN_FORMS.finditer(folded)]
        own = {fold(name.strip()) for name in names} - {""}
        for matcher in filter(None, [self._matcher, AhoCorasick(own) if own else None]):
            found = matcher.find_matches_as_indexes(folded, overlapping=True)
            stretches += [(start, end) for _, start, end in found]
        if not stretches:
            return text
        characters = list(text)
        for start, end in stretches:
            characters[start:end] = HIDDEN * (end - start)
        return "".join(characters)

    def mention(self, text: str) -> str:
        """A mention under a clinical label may be a mislabelled name, or take one in."""
        return text if text in self._asked_for or fold(text) in shipped_terms() else self(text)


def _identifying_labels(mentions: Iterable[tuple[str, str]]) -> set[str]:
    """By their role or, for one without such as PHONE, by the look of most of its mentions."""
    texts: defaultdict[str, list[str]] = defaultdict(list)
    for label, text in mentions:
        if len(texts[label]) < _JUDGED_TERMS:
            texts[label].append(text)
    return {
        label
        for label, own in texts.items()
        if is_identifier(label)
        or (role_of(label) is None and sum(map(looks_like_identifier, own)) > len(own) / 2)
    }


def _names(mentions: Mapping[tuple[str, str], int], labels: Collection[str]) -> list[str]:
    """Those to hide in every text, also where the model missed them.

    One slip of the model, such as 左下 as a name, must not hide every 左下腹痛.
    """
    as_name: Counter[str] = Counter()
    for (label, text), count in mentions.items():
        if label in labels and len(name := fold(text.strip())) > 1:
            as_name[name] += count
    names = [name for name in as_name if name not in shipped_terms()]
    if not names:
        return []
    matcher = AhoCorasick(names)
    in_others: Counter[str] = Counter()
    for (label, text), count in mentions.items():
        if label not in labels:
            for name in matcher.find_matches_as_strings(fold(text), overlapping=True):
                in_others[name] += count
    return [name for name in names if in_others[name] <= as_name[name]]
