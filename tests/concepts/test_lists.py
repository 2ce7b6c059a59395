"""Cells that list several diagnoses or operations."""

from itertools import product

import pytest

from medner_spacy.concepts.coder import CodedName, Coder

LISTED = """
    1型糖尿病 2型糖尿病 糖尿病 糖尿病性肾病 高血压 高血压3级 心脏病 高血压心脏病 肺炎 贫血 胃炎
    冠状动脉粥样硬化性心脏病 非冠心病性心肌梗死 肺恶性肿瘤 肾结石 肋骨骨折 十二指肠溃疡 急性阑尾炎
    慢性肾脏病3期 骨折，未特指 肺结核 纵隔结核，细菌学（+） 46，XX真两性同体 休克，心源性 孕35周
    疱疹病毒感染 胆囊切除术 肠粘连松解术 大隐静脉高位结扎和剥脱术 胸膜剥脱术
"""
NAMES = LISTED.split()
NAMES += [site + kind for site, kind in product("肝脾胰脑眼耳鼻舌", ["囊肿", "损伤", "脓肿"])]
TABLE = [CodedName(name, f"A{number:02}") for number, name in enumerate(NAMES)]
TYPED = ["2型糖尿病", "冠状动脉粥样硬化性心脏病", "高血压病3级"]
MEANT = ["2型糖尿病", "冠状动脉粥样硬化性心脏病", "高血压3级"]


@pytest.fixture(scope="module")
def untaught():
    return Coder.learn(TABLE, [])


@pytest.fixture(scope="module")
def taught():
    """Its examples have one name each, so they do not teach it lists."""
    forms = ["{}", "考虑{}", "{}待查", "左{}", "{}复诊"]
    pairs = [(form.format(name), [name]) for name, form in product(NAMES, forms)]
    coder = Coder.learn(TABLE, [*pairs, ("高血压病3级", ["高血压3级"])])
    assert coder.ranker
    return coder


@pytest.fixture(params=["untaught", "taught"])
def coder(request):
    return request.getfixturevalue(request.param)


def names(coder, cell):
    return [answer.term.name for answer in coder.code([cell])[0]]


@pytest.mark.parametrize("mark", [*"；;，,、。+/ \u3000\t\n", "\r\n", "； "])
def test_each_diagnosis_between_marks_gets_its_row(coder, mark):
    assert names(coder, mark.join(TYPED)) == MEANT


@pytest.mark.parametrize("gap", ["", " ", "；", "，", "\n"])
def test_each_diagnosis_of_a_numbered_list_gets_its_row(coder, gap):
    forms = ["{}.", "{}. ", "{}．", "{}、", "{})", "（{}）", "{}：", "{}，", "{} "]
    lists = [[form.format(n) for n in "123"] for form in forms]
    for numbers in [*lists, "①②③", "⑴⑵⑶", ["一、", "二、", "三、"], ["（一）", "（二）", "（三）"]]:
        cell = gap.join(number + name for number, name in zip(numbers, TYPED, strict=True))
        assert names(coder, cell) == names(coder, f"出院诊断：{cell}") == MEANT, cell


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("高血压病，3级", ["高血压3级"]),
        ("高血压病 3级 很高危", ["高血压3级"]),
        ("肺癌，未特指", ["肺恶性肿瘤"]),
        ("1.2型糖尿病", ["2型糖尿病"]),
        ("1.肺炎2.1型糖尿病", ["肺炎", "1型糖尿病"]),
        ("1肺炎2贫血", ["肺炎", "贫血"]),
        ("疱疹病毒1.2型感染", ["疱疹病毒感染"]),
        ("1.左肾结石 2.5cm 2.贫血", ["肾结石", "贫血"]),
        ("左侧第2、3肋骨骨折，贫血", ["肋骨骨折", "贫血"]),
        ("孕35+5周", ["孕35周"]),
        ("急性 阑尾炎", ["急性阑尾炎"]),
        ("胃、十二指肠溃疡", ["十二指肠溃疡"]),
        ("肺结核，细菌学（+）", ["肺结核"]),
        ("46，XX真两性同体；休克，心源性，贫血", ["46，XX真两性同体", "休克，心源性", "贫血"]),
        ("肺炎\n冠状动脉粥样\n硬化性心脏病", ["肺炎", "冠状动脉粥样硬化性心脏病"]),
        ("贫血，高血压，心脏病", ["贫血", "高血压", "心脏病"]),
        ("糖尿病；糖尿病肾病", ["糖尿病", "糖尿病性肾病"]),
        ("肺癌，未特指；贫血，未特指", ["肺恶性肿瘤", "贫血"]),
        ("肺炎2.贫血", ["肺炎", "贫血"]),
        ("肺炎；肺炎", ["肺炎"]),
        ("胆囊切除+肠粘连松解术", ["胆囊切除术", "肠粘连松解术"]),
        ("大隐静脉高位结扎+剥脱术", ["大隐静脉高位结扎和剥脱术"]),
        ("；；", []),
    ],
)
def test_a_mark_inside_a_name_does_not_part_it(coder, cell, meant):
    assert names(coder, cell) == meant


def test_a_long_list_loses_nothing(coder):
    assert names(coder, "；".join(NAMES)) == NAMES


def test_a_short_form_is_spelt_out_without_examples(untaught):
    assert names(untaught, "2型糖尿病；冠心病；高血压病") == [*MEANT[:2], "高血压"]


def test_alternatives_follow_all_of_a_lists_names(untaught):
    (answers,) = untaught.code(["肺炎；肝囊肿"], top=4)
    assert [answer.is_chosen for answer in answers] == [True, True, False, False]
    assert len(untaught.code(["肺炎；肝囊肿"], top=1)[0]) == 2
