"""What a note's headings, fields, boxes and tables mean for its cues."""

import re
from itertools import groupby, pairwise

from ...text.structure.boxes import Box
from ...text.structure.note import Structure
from ...text.structure.rows import Cell, TextTable
from ...text.structure.sections import Section
from .compiled import CompiledRules
from .rules import Reply
from .tables import CLAUSE, EMPTY_MEANING, HEADING, SECTION
from .verdicts import Answer, Scope, Stretch

# An answer is the whole first word of a value. A remark in brackets may follow it.
_FIRST_WORD = re.compile(r"[^\s，,。.；;！!（(）)]{1,8}(?![^\s，,。.；;！!（(）)])")
_WORD = re.compile(r"[^\s（(）)]+")
_MORE_WORDS = re.compile(r"[^\S\n]+[^\s\d，,。；;:：]+(?![^\s，,。；;])")
_REST_OF_LINE = re.compile(r"[^\S\n]+\S")
_BLANK_LINES = re.compile(r"\n(\s+)")
_SUBJECT_BACKWARDS = re.compile(r"[\s:：?？]*+([^\n，,。；;:：?？]*)")
# The 阴性 of a skin test or a reference value says nothing against what is named before it.
_LEFT_TO_CUES = re.compile("(?:皮[试試]|[试試][验驗]|[参參]考|正常)[值范範围圍区间结果]*$")
_LONGEST_SUBJECT = 60
_TICKS, _DASHES = frozenset("√✓✔☑"), frozenset("-－—–")
# Under a joined heading nothing says which of its parts a mention belongs to.
_NEVER_JOINED = ("家族史", "过敏史")
_SIDE_EFFECTS = "不良反应"
_GAPS = " \t\u3000/、，,|"


class Outline:
    """No cue is read in a blank. A landmark is a start, an end, a meaning and a reach it stops."""

    def __init__(self, structure: Structure, rules: CompiledRules) -> None:
        self._text, self._rules = structure.text, rules
        self.blanks: list[Stretch] = []
        self.landmarks: list[tuple[int, int, int, int]] = []
        self.answers: list[Answer] = []
        if structure.sections:
            self._read_sections(structure.sections)
        for turn in structure.turns:
            self.blanks.append((turn.start, turn.body))
            self._stop(turn.start, SECTION)
        if rules.answer_sign.search(self._text):
            self._read_fields(structure)
        if structure.boxes:
            self._read_boxes(structure.boxes)
        for table in structure.tables:
            self._read_table(table)

    def _stop(self, position: int, reach: int) -> None:
        self.landmarks.append((position, position, EMPTY_MEANING, reach))

    def _set_aside(self, start: int, end: int) -> None:
        self.blanks.append((start, end))
        self._stop(start, CLAUSE)

    def _opening_reply(self, start: int, end: int) -> tuple[Reply, Stretch] | None:
        word = _FIRST_WORD.match(self._text, start, end)
        if word is None or (reply := self._rules.reply_of(word[0])) is None:
            return None
        # A dash may be a bullet, and in 否认 高血压、糖尿病 the space parts nothing.
        if word[0] in _DASHES and _REST_OF_LINE.match(self._text, word.end(), end):
            return None
        if reply == "no" and len(word[0]) > 1 and _MORE_WORDS.match(self._text, word.end(), end):
            return None
        return reply, word.span()

    def _read_sections(self, sections: list[Section]) -> None:
        next_starts = [section.start for section in sections[1:]] + [len(self._text)]
        for section, next_start in zip(sections, next_starts, strict=True):
            start, body, end, _, _ = section
            self.blanks.append((start, body))
            self.landmarks.append((start, body, self._meaning_of(section), HEADING))
            if end < next_start:
                self._stop(end, HEADING)
            if end < len(self._text) or self._text[start] == "#":
                # A blank line need not stand in for an end that is known.
                self.blanks += [m.span(1) for m in _BLANK_LINES.finditer(self._text, body, end)]

    def _meaning_of(self, section: Section) -> int:
        text, (start, body, end, names, heading) = self._text, section
        answered = self._opening_reply(body, end)
        if answered and answered[0] in ("no", "unsure"):
            # 过敏史：无 has said all that it has to say.
            self._set_aside(*answered[1])
            return EMPTY_MEANING
        name, before = names[0], text[max(start - 1, 0) : start]
        if name == _SIDE_EFFECTS and before in ("，", ","):
            # Within a sentence, as in 化疗2周期，不良反应：恶心, they have happened.
            return EMPTY_MEANING
        if len(names) > 1:
            heading = name = next((name for name in names if name not in _NEVER_JOINED), "")
        # It holds for the lines under it if it ends its line, or it and the next heading start one.
        is_between_lines = before in ("", "\n") and end < len(text) and text[end - 1] == "\n"
        is_block = start == body or "\n" in text[start:body] or is_between_lines
        return self._rules.meaning_of_heading(heading, name, is_block)

    def _read_fields(self, structure: Structure) -> None:
        for key_start, key_end, value_start, value_end in structure.fields:
            answered = self._opening_reply(value_start, value_end)
            if answered and not _LEFT_TO_CUES.search(self._text, key_start, key_end):
                reply, cue = answered
                is_question = self._text[key_end] in "?？"
                self.answers.append(
                    Answer(
                        (key_start, key_end),
                        reply,
                        cue,
                        Scope.ASKED if is_question else Scope.LAST_LIST,
                    )
                )
                self._set_aside(*cue)

    def _read_boxes(self, boxes: list[Box]) -> None:
        floor = 0
        for _, run in groupby(self._questions(boxes), key=lambda numbered: numbered[0]):
            group = [box for _, box in run]
            if self._reply_of(group[0]):
                self._read_choice(group, floor)
            else:
                self._read_option(group[0])
            floor = _extent(group[-1])[1]

    def _questions(self, boxes: list[Box]) -> list[tuple[int, Box]]:
        """The boxes, numbered so that those of one choice, such as ☑无 □有, share a number."""
        numbered = [(0, boxes[0])]
        for previous, box in pairwise(boxes):
            between = self._text[_extent(previous)[1] : _extent(box)[0]]
            is_same = self._reply_of(previous) and self._reply_of(box) and not between.strip(_GAPS)
            numbered.append((numbered[-1][0] + (not is_same), box))
        return numbered

    def _reply_of(self, box: Box) -> Reply | None:
        word = _FIRST_WORD.match(self._text, box.label_start, box.label_end)
        return self._rules.reply_of(word[0]) if word else None

    def _read_option(self, box: Box) -> None:
        start, end = _extent(box)
        self._stop(start, CLAUSE)
        self._stop(end, CLAUSE)
        self.blanks.append((box.start, box.end) if box.is_ticked else (start, end))
        reply: Reply = "agreed" if box.is_ticked else "no"
        if not box.is_ticked or self._text[box.label_end : box.label_end + 1] not in ("?", "？"):
            self.answers.append(
                Answer((box.label_start, box.label_end), reply, (box.start, box.end))
            )

    def _read_choice(self, group: list[Box], floor: int) -> None:
        start, end = _extent(group[0])[0], _extent(group[-1])[1]
        self._set_aside(start, end)
        before = self._text[max(floor, start - _LONGEST_SUBJECT) : start]
        subject = _SUBJECT_BACKWARDS.match(before[::-1])
        ticked = next((box for box in group if box.is_ticked), None)
        # One box alone, as in □无 ☑高血压, is about no other line, and says nothing unless ticked.
        if subject is None or (len(group) == 1 and (not ticked or "\n" in subject[0])):
            return
        reply = (ticked and self._reply_of(ticked)) or "unsure"
        cue = _extent(ticked) if ticked else (start, end)
        self.answers.append(Answer((start - subject.end(), start), reply, cue, Scope.LAST_LIST))

    def _read_table(self, table: TextTable) -> None:
        for row in table.rows:
            has_result = any(cell.role in ("result", "reference") for cell in row)
            item = next((cell for cell in row if cell.role in ("item", "")), row[0])
            for cell in row:
                # Two tables may stand side by side.
                item, stretch = cell if cell.role == "item" else item, cell[:2]
                if cell.role in ("reference", "unit"):
                    self._set_aside(*stretch)
                elif reply := self._reply_in(cell, has_result):
                    self.answers.append(Answer(item[:2], reply, stretch))
                    self._set_aside(*stretch)
                elif len(table.rows) == 1 and (reply := self._rules.reply_of(self._cut(stretch))):
                    # The header asks, and the only row answers.
                    self.answers.append(Answer(cell[2:4], reply, stretch))
                elif has_result:
                    self._stop(cell.start, CLAUSE)

    def _reply_in(self, cell: Cell, has_result: bool) -> Reply | None:
        """What a cell says of its row's item."""
        words = self._cut(cell[:2])
        if words in _TICKS:
            return self._rules.reply_of(self._cut(cell[2:4])) or ("yes" if has_result else None)
        if cell.role == "result" or (
            cell.role == "flag" and words not in _DASHES and len(words) > 1
        ):
            replies = map(self._rules.reply_of, _WORD.findall(words)[:2])
            return next(filter(None, replies), None)
        return None

    def _cut(self, stretch: Stretch) -> str:
        return self._text[stretch[0] : stretch[1]]


def _extent(box: Box) -> Stretch:
    """The box with its label."""
    return min(box.start, box.label_start), max(box.end, box.label_end)
