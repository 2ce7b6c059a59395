"""Giving each medicine its dose, frequency and route."""

import re
from functools import lru_cache
from itertools import pairwise

from ...schema.roles import Role
from ...text.numerals import NUMBER, NUMERALS
from ...text.patterns import any_of
from .mentions import JOINER, REMEMBERED, Details, Mention, Passage
from .prescriptions import number_prescriptions
from .usage import DOSE_FIELDS, REACH, SCHEDULE_FIELDS, Order, Usage, UsageParser, fill
from .words import Words

_LOOK_BACK = 24
_STOP = re.compile(r"[。;]|\n(?! *(?:用法|sig))")
_STRENGTH = r"(?:[0-9.]{1,5}%)?"
_LISTED = re.compile(rf"[ \"”)]*{JOINER}[ \"“]*{_STRENGTH}")
_MIXED = re.compile(rf"[ ,]*(?:[+与加]|加入到?|溶于|入)? *{_STRENGTH} *")
_SEPARATED = re.compile(rf"[ \t,]*(?:{JOINER})?[ \t]*")
_RESPECTIVELY = re.compile(r"(?:的?剂量)?分别[为是予用]*")
_NOT_A_DOSE = re.compile("规格|数量|总量|价|金额")


class MedicineReader:
    def __init__(self, words: Words) -> None:
        parser = UsageParser(words)
        self._parse = lru_cache(REMEMBERED)(parser.parse)
        self._usage_after = lru_cache(REMEMBERED)(self._read_after)
        self._usage_before = lru_cache(REMEMBERED)(self._read_before)
        self._herb_labels = words.lists["herb_labels"]
        self._solvent = re.compile(rf"(?<![a-z]){words.pattern('solvents')}(?![a-z酸])")
        how_often = rf"(?:每[日天晚]|{any_of(words.frequencies)})(?:[0-9一二两三四]次)?"
        # Looking at the first character is much quicker than trying each list there.
        starting = {word[0] for word in (*words.routes, *words.frequencies)}
        initials = re.escape("".join(sorted(starting))) + f'每了过用给予药:\\ "“(的.{NUMERALS}'
        self._lead_in = re.compile(
            rf"""
            (?=[{initials}]|\Z)
            (?P<usage>(?:{how_often})?{any_of(words.routes)}(?<![a-z.]))?
            (?:[了过用]|给予|予以?|药物)?[:\ "“(]{{0,3}}
            (?P<dose>(?<![{NUMERALS}.]){NUMBER}\ ?(?!/){parser.units.pattern})?的?{_STRENGTH}\Z""",
            re.VERBOSE,
        )

    def read(self, passage: Passage) -> None:
        medicines = passage.by_role[Role.MEDICINE]
        if not medicines:
            return
        limits = [medicine.start for medicine in medicines[1:]] + [len(passage.text)]
        orders = [self._order_of(*pair, passage) for pair in zip(medicines, limits, strict=True)]
        self._share_backwards(orders, passage)
        self._read_lead_ins(orders, passage)
        if any(order.is_herb for order in orders):
            number_prescriptions(orders, passage, self._parse)

    def _order_of(self, medicine: Mention, limit: int, passage: Passage) -> Order:
        """`limit` is where the next medicine starts."""
        text, start, is_herb = passage.text, medicine.end, medicine.label in self._herb_labels
        if passage.has_tables and (row := passage.row_of(medicine)) and row[0].role:
            cells = [
                text[max(cell.start, start) : cell.end]
                for cell in row
                if start < cell.end <= limit
                and not _NOT_A_DOSE.search(text, cell.header_start, cell.header_end)
            ]
            usage, end = self._parse(" ".join(cells), is_herb), min(row[-1].end, limit)
        else:
            words = text[start : min(limit, start + REACH)]
            usage = self._usage_after(words, is_herb, start + len(words) == limit < len(text))
            end = start + usage.end
            if "分别" in words and (listed := _RESPECTIVELY.match(words)):
                self._respectively(medicine, _STOP.split(words[listed.end() :])[0], passage)
        medicine.details.update(usage.details)
        return Order(medicine, is_herb, usage.each, end, text[end : min(limit, end + REACH)])

    def _read_after(self, words: str, is_herb: bool, touches_next: bool) -> Usage:
        if stop := _STOP.search(words):
            return self._parse(words[: stop.start()], is_herb)
        usage = self._parse(words, is_herb)
        if touches_next and usage.details and not words.endswith((" ", "(")):
            # The route of 阿奇霉素，口服氨溴索 is the next medicine's.
            lead_in = self._lead_in.search(words)
            if lead_in and (lead_in["usage"] or (lead_in["dose"] and "予" in lead_in[0])):
                return self._parse(words[: lead_in.start()], is_herb)
        return usage

    def _read_before(self, words: str) -> Details:
        lead_in = self._lead_in.search(words)
        if not lead_in or words[: lead_in.start()].endswith(("不", "衣")):
            return {}
        return self._parse((lead_in["usage"] or "") + (lead_in["dose"] or ""), False).details

    def _respectively(self, last: Mention, words: str, passage: Passage) -> None:
        doses = [self._parse(item, True).details for item in re.split("[、和及]", words)]
        listed = passage.mentions[max(last.index + 1 - len(doses), 0) : last.index + 1]
        is_list = all(
            one.role is Role.MEDICINE and _LISTED.fullmatch(passage.text, one.end, other.start)
            for one, other in pairwise(listed)
        )
        if is_list and len(listed) == len(doses) > 1 and all(doses):
            for medicine, dose in zip(listed, doses, strict=True):
                medicine.details.update(dose)

    def _share_backwards(self, orders: list[Order], passage: Passage) -> None:
        """What is said after a medicine may hold for those before it."""
        # The marks that part the list of a 各, while within one.
        each_marks: str | None = None
        for later, order in pairwise(reversed(orders)):
            mine, theirs, gap = order.mention.details, later.mention.details, order.gap
            each_marks = "" if later.each else each_marks
            if each_marks is not None and "value" not in mine and _is_in_list(gap, each_marks):
                fill(mine, theirs, (*DOSE_FIELDS, *SCHEDULE_FIELDS))
                each_marks = gap if "、" in gap else each_marks
                continue
            each_marks = None
            if not theirs or "route" in mine or "per_day" in mine:
                continue
            if not mine and gap.strip() in ("(", "[") and order.is_herb == later.is_herb:
                # A generic name with its brand in brackets.
                mine.update(theirs)
            elif "route" in theirs or "per_day" in theirs:
                is_list = "value" not in mine and "value" not in theirs and _LISTED.fullmatch(gap)
                if is_list or self._are_mixed(order, later, passage):
                    fill(mine, theirs, SCHEDULE_FIELDS)

    def _are_mixed(self, order: Order, later: Order, passage: Passage) -> bool:
        """In one drip, or in one nebuliser."""
        if not _MIXED.fullmatch(order.gap):
            return False
        names = passage.name_of(order.mention), passage.name_of(later.mention)
        is_nebulised = "+" in order.gap and later.mention.details.get("route") == "雾化吸入"
        return is_nebulised or any(map(self._solvent.search, names))

    def _read_lead_ins(self, orders: list[Order], passage: Passage) -> None:
        """口服 before a list holds for all of it, and 10mg before a name for that one."""
        carried: Details = {}
        free_from, gap = 0, ""
        for order in orders:
            start, details = order.mention.start, order.mention.details
            before = passage.text[max(free_from, start - _LOOK_BACK) : start]
            lead_in = self._usage_before(before.rpartition(",")[2])
            if "value" in lead_in and "value" not in details:
                fill(details, lead_in, DOSE_FIELDS)
            if "route" in lead_in or (carried and gap != "(" and not _LISTED.fullmatch(gap)):
                carried = lead_in
            if carried and details.get("route") in (None, carried.get("route")):
                fill(details, carried, SCHEDULE_FIELDS)
            else:
                carried = {}
            free_from, gap = order.end, order.gap


def _is_in_list(gap: str, later_marks: str) -> bool:
    """In 甘草，柴胡、黄芩各三钱 the comma ends the list."""
    return bool(_SEPARATED.fullmatch(gap)) and not ("," in gap and "、" in later_marks)
