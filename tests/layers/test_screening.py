import pytest

from medner_spacy.schema.identifiers import Term, looks_like_identifier, private_terms
from medner_spacy.schema.roles import Role, role_of

KNOWN = ["头痛", "咳嗽", "发热"]
# The labels of CCKS 2017 and 2019, cMedQANER, the TCM literature, Ruijin and DiaKG.
PUBLIC_LABELS = """
    症状和体征 身体部位 疾病和诊断 检查和检验 治疗 手术 解剖部位 药物 影像检查 实验室检验 disease
    crowd symptom body treatment time drug feature test 临床表现 中医治疗 西医诊断 方剂 中药
    中医诊断 西医治疗 中医证候 中医治则 其他治疗 Method Reason Duration Test_Value Level
    Anatomy Amount Frequency SideEff Operation Test_items Class ADE Pathogenesis any(DRUG|HERB)"""


def private(**texts_by_label):
    terms = [Term(text, label) for label, texts in texts_by_label.items() for text in texts]
    return {term.text for term in private_terms(terms)}


@pytest.mark.parametrize(
    "text",
    [
        *["13912345678", "１３９ １２３４ ５６７８", "010-6512-3456", "139****5678", "ZY2024001"],
        *["11010519491231002X", "幺三九零零", "2021年3月", "3月5日", "21/3/15", "a@example.org"],
        *[
            "海淀区学院路5号",
            "李家村",
            "第一人民医院",
            "12床",
            "张三",
            "張小明",
            "王 芳",
            "欧阳娜娜",
        ],
        *["小李", "李某某", "王女士", "阿依·买买提", "John Smith", "李*明"],
    ],
)
def test_identifiers_are_recognised(text):
    assert looks_like_identifier(text)


@pytest.mark.parametrize(
    "text",
    ["高血压", "白术", "左肾", "查体", "安胃汤", "1000mg", "CA199", "肝区痛", "67岁", "3个月"],
)
def test_clinical_terms_are_not(text):
    assert not looks_like_identifier(text)


@pytest.mark.parametrize("label", PUBLIC_LABELS.split())
def test_a_clinical_label_keeps_a_term_that_no_list_has(label):
    assert private(**{label: ["心口堵得慌"]}) == set()


def test_a_label_without_a_role_must_agree_with_the_vocabulary():
    assert private(问题=[*KNOWN, "心口堵得慌"]) == set()
    assert private(问题=["心口堵得慌"]) == {"心口堵得慌"}
    relatives = ["母亲", "父亲", "妻子", "哥哥", "铁蛋儿"]
    assert private(家属=relatives) == set(relatives)
    assert private(**{"any(DRUG|NAME)": KNOWN}) == set(KNOWN)


def test_a_declared_role_decides():
    assert role_of("Symptom：主诉") is Role.SYMPTOM
    assert role_of("ward:主诉") is role_of("identifier") is None
    assert private(**{"symptom:主诉": ["心口堵得慌"], "identifier:绰号": KNOWN}) == set(KNOWN)


def test_a_label_that_is_mostly_names_is_private_whatever_its_role():
    signatures = ["张三", "李四", "王五", "赵六", "铁蛋儿"]
    assert private(SIGN=signatures) == set(signatures)
