import pytest

from medner_spacy.analysis.patients.person import years_of
from medner_spacy.analysis.patients.units import converted
from tests.analysis.findings import found, measured, table


def column(medner, name, *patients):
    """The columns that one name gives, for patients who each have one note."""
    result = table(medner, [(n, *own) for n, own in enumerate(patients)], "--columns", name)
    return dict(list(result.items())[3:-1])


@pytest.mark.parametrize(
    ("assertions", "cell"),
    [
        ("negated present", "yes"),
        ("historical uncertain", "yes"),
        ("negated uncertain", "uncertain"),
        ("negated family hypothetical", "no"),
        ("family hypothetical allergy", ""),
    ],
)
def test_the_strongest_claim_decides(medner, assertions, cell):
    findings = [found("DRUG", "拜阿司匹灵", assertion) for assertion in assertions.split()]
    assert column(medner, "阿司匹林", findings) == {"阿司匹林": [cell]}


def test_a_mention_that_was_not_assessed_is_no_yes(medner):
    assert column(medner, "发热", [found("SYMPTOM", "发热", None)]) == {"发热": ["mentioned"]}
    assert "Negation was not assessed" in medner.said


def test_a_narrower_concept_can_affirm_but_not_deny(medner):
    patients = [[found("DISEASE", "T2DM", state)] for state in ("present", "negated")]
    assert column(medner, "DM", *patients) == {"DM": ["yes", ""]}
    assert column(medner, "抗血小板药物", [found("DRUG", "阿司匹林")]) == {"抗血小板药物": ["yes"]}
    assert column(medner, "2型糖尿病", [found("DISEASE", "糖尿病")]) == {"2型糖尿病": [""]}
    assert "2型糖尿病: no finding has this name" in medner.said


def test_a_family_history_and_a_differential_diagnosis_are_not_the_patients(medner):
    family = [found("DISEASE", "肺结核", "negated", section="家族史")]
    described = [found("DISEASE", "肺结核", section="鉴别诊断")]
    assert column(medner, "肺结核", family, described) == {"肺结核": ["", ""]}


@pytest.mark.parametrize("assertion", ["negated", "uncertain"])
def test_a_relatives_denial_or_doubt_is_not_the_patients(medner, assertion):
    theirs = [found("DISEASE", "哮喘", assertion, about="relative")]
    assert column(medner, "哮喘", theirs) == {"哮喘": [""]}


def test_a_site_joins_its_symptom(medner):
    pains = [[found("SYMPTOM", "疼痛", site=site)] for site in ("腹部", "头部")]
    assert column(medner, "腹痛", *pains) == {"腹痛": ["yes", ""]}
    sides = [("左下肢", "present"), ("左下肢", "negated"), ("双下肢", "negated")]
    swellings = [[found("SYMPTOM", "浮肿", state, site=site)] for site, state in sides]
    assert column(medner, "下肢水肿", *swellings) == {"下肢水肿": ["yes", "", "no"]}


def test_each_site_of_a_list_joins_its_symptom(medner):
    sites = ["腰部及双下肢", "头颈部、右腰季肋部", "头部、右胸腰部双下肢", "股骨头", "腰大肌"]
    pains = [[found("SYMPTOM", "疼痛", site=site)] for site in sites]
    assert column(medner, "腰痛", *pains) == {"腰痛": ["yes", "yes", "yes", "", ""]}
    assert column(medner, "头痛", *pains) == {"头痛": ["", "yes", "yes", "", ""]}
    denials = [[found("SYMPTOM", "疼痛", "negated", site=s)] for s in ("胸腹部", "左侧胸、腹部")]
    assert column(medner, "腹痛", *denials) == {"腹痛": ["no", ""]}


def test_a_blood_count_without_its_litre(medner):
    notes = [(1, measured("白细胞", 6.1, "10^9/L")), (2, measured("白细胞", 11.9, "10^9"))]
    result = table(medner, notes, "--columns", "白细胞")
    assert result["白细胞 first (10^9/L)"] == ["6.1", "11.9"]


def test_solvents_and_signs_without_a_site_are_not_chosen(medner):
    note = found("DRUG", "生理盐水"), found("DRUG", "头孢曲松"), found("SYMPTOM", "肿大")
    assert list(table(medner, [(1, *note)])) == ["id", "age", "sex", "头孢曲松", "allergies"]


def test_habits_given_up_or_named_together(medner):
    assert column(
        medner,
        "抽烟",
        [found("HABIT", "戒烟", "historical")],
        [found("HABIT", "戒烟", "historical", section="出院医嘱")],
        [found("HABIT", "烟酒", "negated")],
        [found("HABIT", "二手烟")],
    ) == {"抽烟": ["yes", "", "no", ""]}


def test_names_of_the_users_own_and_names_that_claim_too_much(medner):
    assert column(medner, "abc", [found("GENE", "ＡＢＣ")]) == {"abc": ["yes"]}
    own = [found("DISEASE", "怪病", concept="本院一号病")]
    assert column(medner, "怪病", own) == {"本院一号病": ["yes"]}
    assert column(medner, "高血压3级", [found("DISEASE", "高血压")]) == {"高血压": ["yes"]}
    albumin = [found("DRUG", "白蛋白")], [measured("白蛋白", 30, "g/L")]
    assert column(medner, "白蛋白:drug", *albumin) == {"白蛋白": ["yes", ""]}
    assert column(medner, "白蛋白:first", *albumin) == {"白蛋白 first (g/L)": ["", "30"]}


def test_allergies(medner):
    denied = [found("DRUG", name, "negated") for name in ("青霉素", "头孢")]
    patients = [
        [
            found("DRUG", "盘尼西林", "allergy"),
            found("DISEASE", "过敏"),
            found("DISEASE", "鸡蛋过敏"),
        ],
        [*denied, found("DISEASE", "过敏", "negated", gap=0)],
        [found("DISEASE", "药物过敏", "historical"), denied[0]],
        [found("DISEASE", "过敏", section="过敏史"), found("DISEASE", "过敏性鼻炎")],
    ]
    result = table(medner, [(n, *own) for n, own in enumerate(patients)], "--columns", "青霉素")
    assert result["allergies"] == ["青霉素、鸡蛋", "no", "yes", ""]
    assert result["青霉素"] == ["", "", "no", ""]


def test_only_the_patients_own_age_and_sex(medner):
    cough, girl = found("SYMPTOM", "咳嗽"), found("GENDER", "女", gap=9)
    notes = [
        ("relative", found("AGE", "70岁", "family"), found("GENDER", "女", "family")),
        ("wed", found("AGE", "25岁", section="婚育史"), found("GENDER", "女", section="婚育史")),
        ("later", cough, found("AGE", "20岁", gap=9), girl),
        ("together", cough, girl, found("AGE", "八个月")),
        ("two", found("NAME", "张某"), found("GENDER", "男"), found("AGE", "67岁")),
        ("two", found("AGE", "68岁"), girl),
    ]
    result = table(medner, notes)
    assert (result["age"], result["sex"]) == (
        ["", "", "", "0.667", "67"],
        [*[""] * 3, "female", ""],
    )


def test_columns_of_age_and_sex_outrank_the_text(medner):
    said = found("GENDER", "男"), found("AGE", "30岁")
    cells = [{"id": 1, "年龄": 31, "性别": "F"}, {"id": 2, "年龄": None, "性别": 2}]
    result = table(medner, [(own, *said) for own in cells])
    assert (result["age"], result["sex"]) == (["31", "30"], ["female", "male"])


def test_ages_as_they_are_written():
    exact = {"六十七岁": 67, "两岁半": 2.5, "1岁3个月": 1.25, "３周岁": 3, "半岁": 0.5, "45Y": 45}
    assert {text: years_of(text) for text in exact} == exact
    assert not any(
        map(years_of, ["六十多岁", "七八岁", "18～75岁", "年近六旬", "670岁", "", "1.2.3岁"])
    )


@pytest.mark.parametrize(
    ("pick", "cell"), [("first", "7"), ("last", "8"), ("lowest", "5"), ("highest", "9")]
)
def test_values_go_by_date_and_else_by_order(medner, pick, cell):
    notes = [
        ({"id": 1, "date": "2021-03-10"}, measured("血糖", 5), measured("血糖", 8)),
        ({"id": 1, "date": "20210302"}, measured("血糖", 9), measured("血糖", 7, date="2019")),
        ({"id": 1, "date": "2021-04-01"}, measured("血糖", 20, assertion="family")),
    ]
    assert table(medner, notes, "--value", pick)[f"血糖 {pick}"] == [cell]


@pytest.mark.parametrize(
    ("pick", "cells"),
    [
        ("first", ["8", "", "", "11"]),
        ("last", ["9", "", "", "8"]),
        ("lowest", ["3", "", "12", "8"]),
        ("highest", ["20", "20", "12", "11"]),
    ],
)
def test_only_a_measurement_is_first_or_last(medner, pick, cells):
    peak, low = measured("血糖", 20, qualifier="highest"), measured("血糖", 3, qualifier="lowest")
    usual, recalled = measured("血糖", 2, qualifier="usual"), {"assertion": "historical"}
    notes = [
        (1, peak, usual, measured("血糖", 8), measured("血糖", 9), low),
        (2, peak, usual),
        (3, measured("血糖", 12, **recalled)),
        (
            {"id": 4},
            measured("血糖", 8, date="2021"),
            measured("血糖", 11, date="2019", **recalled),
        ),
    ]
    assert table(medner, notes, "--value", pick)[f"血糖 {pick}"] == cells


def test_a_range_over_time_has_extremes_and_a_test_may_be_one_itself(medner):
    varying = measured("血糖", 6, value_to=15, result="6-15", qualifier="varying")
    cells = column(medner, "血糖,血糖:highest", [varying, measured("血糖", 8)])
    assert (cells["血糖 first"], cells["血糖 highest, as written"]) == (["8"], ["6-15"])
    assert column(medner, "Tmax", [measured("Tmax", 39, qualifier="highest")]) == {
        "Tmax first": ["39"]
    }


def test_a_birthday_is_no_date_of_writing(medner):
    notes = [
        ({"id": 1, "出生日期": day}, measured("血糖", n))
        for n, day in [(5, "20000102"), (6, "20000101")]
    ]
    assert table(medner, notes)["血糖 first"] == ["5"]


def test_units_are_never_mixed(medner):
    values = [
        (6.1, "mmol/L"),
        (7000, "μmol/L"),
        (8, "mmol/L"),
        (126, "mg/dL"),
        (7.8, None),
        (40, None),
    ]
    assert column(medner, "血糖", *([measured("血糖", *value)] for value in values)) == {
        "血糖 first (mmol/L)": ["6.1", "7", "8", "", "7.8", ""],
        "血糖 first, as written": ["", "", "", "126 mg/dL", "", "40"],
    }
    assert "mg/dL have no exact conversion" in medner.said


def test_exact_conversions():
    assert converted(6500, "/μL", "10^9/L") == 6.5
    assert converted(0.03, "ng/mL", "ng/L") == 30
    assert converted(130, "斤", "kg") == 65
    assert converted(98.6, "℉", "℃") == 37
    assert converted(2, "mIU/L", "μIU/mL") == 2
    for unit, other in [("mg/dL", "mmol/L"), ("%", "10^9/L"), ("G/L", "g/L"), ("mEq/L", "mmol/L")]:
        assert converted(1, unit, other) is None


def test_a_bound_or_a_range_is_quoted_and_is_no_number(medner):
    low, plain = measured("CRP", 5, "mg/L", result="<5"), measured("CRP", 12, "mg/L")
    span = measured("CRP", 10, "mg/L", result="10-20", value_to=20)
    assert column(medner, "CRP:highest", [low], [low, plain], [plain, span]) == {
        "CRP highest (mg/L)": ["", "12", ""],
        "CRP highest, as written": ["<5 mg/L", "", "10-20 mg/L"],
    }
    grades = [found("TEST", "尿蛋白", result=result) for result in ("阴性", "3+", "++")]
    assert column(medner, "尿蛋白:highest", grades) == {"尿蛋白 highest": ["3+"]}


def test_a_panel_has_a_column_for_each_member(medner):
    blood = [measured("WBC", 11.2, "10^9/L"), measured("Hb", 102, "g/L")]
    assert column(medner, "血常规", blood, [found("TEST", "血常规", "negated")]) == {
        "血常规": ["yes", "no"],
        "白细胞计数 first (10^9/L)": ["11.2", ""],
        "血红蛋白 first (g/L)": ["102", ""],
    }


def test_cells_in_urine_are_no_blood_count(medner):
    urine, blood = found("TEST", "尿常规"), found("TEST", "血常规")
    cells = measured("白细胞", 25, "/μL")
    assert column(
        medner,
        "白细胞",
        [urine, found("TEST", "尿潜血", result="+"), cells],
        [blood, urine, measured("白细胞", 6.5, "10^9/L")],
        [urine, blood, measured("白细胞", 7200, "/μL")],
        [measured("白细胞", 4, "10^9/L")],
    ) == {"白细胞 first (10^9/L)": ["", "6.5", "7.2", "4"]}


def test_a_pressure_has_two_halves_and_a_range_has_none(medner):
    pair = measured("BP", 150, "mmHg", value_to=90, result="150/90")
    span = measured("血压", 80, "mmHg", value_to=90, result="80-90")
    result = column(medner, "舒张压", [pair], [measured("低压", 85, "mmHg")], [span])
    assert result["舒张压 first (mmHg)"] == ["90", "85", ""]
