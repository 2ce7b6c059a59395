"""Labelled texts with other names in them, so that a model learns from the context too."""

import random
from collections import defaultdict
from collections.abc import Sequence

from medner_spacy.schema.gold import Entity
from medner_spacy.schema.vocabulary import names_by_label
from medner_spacy.training.corpus_files import GoldText, gold_text

from .sources import reference_lists

SWAPPED_LABELS = (
    "DISEASE SYMPTOM FINDING PATHOGEN DRUG TEST TREATMENT HERB FORMULA SYNDROME THERAPY BODY"
)
SWAPPED_SHARE = 0.4
FORMULA_PREFIXES = ["加味", "加味", "加减", "复方", "新加"]
FORMULA_ENDINGS = [*"汤汤汤汤汤方方方散散饮丸煎", "煎剂", "Ⅰ号方", "2号方"]
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩冯邓曹彭曾肖田董潘袁于蒋蔡余杜叶程苏"
    "魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵"
    "万钱严武戴莫孔向常汤"
)
GIVEN_NAMES = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲芬燕彩春菊兰凤洁梅琳素云莲真环雪荣"
    "爱妹香月建国志文辉力永健世广义兴良海山仁波宁贵福生龙元全胜学祥才发新利清飞彬富顺信子小晓思"
    "雨欣怡浩宇"
)
# Headings that say nothing of what follows them.
VAGUE_FIELDS = (
    "备注 内容 其他 名称 摘要 说明 记载 附记 病程记录 护理记录 随访记录 原始记录 今日记录"
)
LETTERS = "ABCDEFGHIKLMNOPRSTUV"


class Names:
    """Draws a name for a label: a listed one, or one of a kind that people keep coining."""

    def __init__(self, folder: str, rng: random.Random) -> None:
        self._rng = rng
        self._listed = defaultdict(list, names_by_label())
        lists = reference_lists(folder)
        self._rare = {
            "DISEASE": [name for name in lists["diagnoses"] if name.isalpha() and len(name) <= 12],
            "TREATMENT": [n for n in lists["operations"] if n.isalpha() and n.endswith("术")],
            "HERB": lists["herbs"],
        }

    def like(self, mention: str, label: str) -> str:
        rng = self._rng
        if label == "NAME" and len(mention) in (2, 3) and mention[-1] in GIVEN_NAMES:
            return rng.choice(SURNAMES) + "".join(rng.choices(GIVEN_NAMES, k=len(mention) - 1))
        if label not in SWAPPED_LABELS.split() or len(mention) == 1:
            return mention
        if mention.isascii():
            is_abbreviation = mention.isalpha() and mention.isupper()
            return (
                "".join(rng.choices(LETTERS, k=rng.randint(2, 4))) if is_abbreviation else mention
            )
        if label == "FORMULA" and rng.random() < 0.6:
            return self._formula()
        names = self._rare[label] if label in self._rare and rng.random() < 0.25 else None
        name = rng.choice(names or self._listed[label])
        # These are too ambiguous to stand just anywhere.
        return mention if len(name) == 1 or (name.isascii() and len(name) < 3) else name

    def _formula(self) -> str:
        """Physicians name new formulas after what they do or what is in them."""
        rng, aims = self._rng, self._listed["THERAPY"]
        aim, herbs = rng.choice(aims), rng.sample(self._listed["HERB"], 4)
        initials = "".join(herb[rng.choice([0, -1, -1])] for herb in herbs)
        stem = rng.choice(
            [
                aim,
                aim,
                aim + rng.choice(aims)[:2],
                aim[rng.choice([0, 2]) :][:2] + rng.choice(aims)[-2:],
                initials[: rng.randint(2, 4)],
                initials[:2] + aim[:2],
                initials[:2] + rng.choice(self._listed["FORMULA"])[:-1],
                herbs[0] + aim[-2:],
            ]
        )
        if rng.random() < 0.15:
            stem = rng.choice([*FORMULA_PREFIXES, rng.choice(SURNAMES) + "氏"]) + stem
        return stem + rng.choice(FORMULA_ENDINGS)


def varied(texts: Sequence[GoldText], folder: str, seed: int) -> list[GoldText]:
    """A copy of each text, with some of its mentions swapped."""
    rng = random.Random(seed)
    names, copies = Names(folder, rng), []
    for text, gold in texts:
        copy, entities, position = "", [], 0
        for start, end, label in gold.flat:
            mention = text[start:end]
            if rng.random() < SWAPPED_SHARE:
                mention = names.like(mention, label)
            copy += text[position:start] + mention
            entities.append(Entity(len(copy) - len(mention), len(copy), label))
            position = end
        copies.append(gold_text({"text": copy + text[position:], "label": entities}))
    return copies


def alone_in_fields(per_label: int, seed: int) -> list[GoldText]:
    """Listed names as a field's whole value, where a model would else take 乌梅 for a person."""
    rng, listed, texts = random.Random(seed), names_by_label(), []
    for label in ("HERB", "HERB", "DRUG", "DISEASE", "TEST"):
        names = [name for name in listed[label] if len(name) > 1 and not name.isascii()]
        for name in rng.choices(names, k=per_label):
            field = rng.choice(VAGUE_FIELDS.split()) + "："
            entity = Entity(len(field), len(field) + len(name), label)
            text = field + name + rng.choice(["。", "。", "", "\n"])
            texts.append(gold_text({"text": text, "label": [entity]}))
    return texts
