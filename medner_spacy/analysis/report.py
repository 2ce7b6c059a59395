"""What `medner stats` found, with the remarks that a reader needs beside the figures."""

from dataclasses import dataclass
from functools import cached_property

from ..pages.tables import percent
from ..pages.words import ASSERTION_NAMES, Phrase, joined, say
from .groups import Groups
from .sections import Section


@dataclass
class Statistics:
    whole: Section
    groups: list[Section]

    @cached_property
    def compared(self) -> Groups:
        return Groups(self.whole, self.groups)

    def _having(self, state: str | None) -> int:
        return sum(label.having(state) for label in self.whole.summary.labels)

    def basis(self) -> Phrase:
        counted = [ASSERTION_NAMES[state] for state in self.whole.request.counted]
        return say("Only {} mentions count.", "只统计状态为{}的提及。", joined(counted, " and "))

    def relatives(self) -> Phrase | None:
        """In posts, many of the symptoms are those of the relative that the writer asks about."""
        family, counted = self._having("family"), self.whole.request.counted
        if not family or "family" in counted:
            return None
        total = self.whole.mentions + self.whole.others
        return say(
            "Left out as a relative's: {0:,} of {1:,} mentions ({2}%). If the texts ask on behalf "
            "of relatives, as posts often do, add --count {3},family.",
            "{1:,} 次提及中有 {0:,} 次（{2}%）属于亲属，未计入。如果文本多为替亲属提问，"
            "请加上 --count {3},family。",
            family,
            total,
            percent(family / total),
            ",".join(counted),
        )

    def caveat(self) -> Phrase | None:
        if not (unassessed := self._having(None)):
            return None
        is_all = unassessed == self.whole.mentions + self.whole.others
        return say(
            "Negation was not assessed{}, so 无发热 counts as 发热. "
            "Tag with a pipeline that has medner_assertion.",
            "{}未判断否定，“无发热”也计为“发热”。请使用含 medner_assertion 的模型重新标注。",
            "" if is_all else say(" for {:,} mentions", "有 {:,} 次提及", unassessed),
        )

    def unlisted(self) -> Phrase | None:
        labels = [x.label for x in self.whole.summary.labels if x.label in self.whole.mask.labels]
        if not labels:
            return None
        return say(
            "Counted but not listed, as they may identify someone: {}. Name one in --labels to "
            "list it.",
            "{} 可能泄露身份，只计数，不列出。如需列出，请在 --labels 中指定。",
            joined(labels),
        )

    def plain(self) -> str:
        parts = [self.whole.plain(self.whole.title)]
        if self.groups:
            parts += map(Section.plain, self.groups, self.compared.titles)
            parts += self.compared.plain()
        remarks = [self.unlisted(), self.relatives(), self.caveat() or self.basis()]
        return "\n\n".join([*parts, *filter(None, remarks)])
