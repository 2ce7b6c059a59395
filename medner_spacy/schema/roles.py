"""What each label stands for. Pipes and reports ask here, and name no label themselves."""

from enum import StrEnum

from ..text.folding import fold


class Role(StrEnum):
    SYMPTOM = "symptom"
    FINDING = "finding"
    DIAGNOSIS = "diagnosis"
    FEELING = "feeling"
    PATHOGEN = "pathogen"
    HABIT = "habit"
    TEST = "test"
    MEDICINE = "medicine"
    DOSE = "dose"
    TREATMENT = "treatment"
    SITE = "site"
    DEMOGRAPHIC = "demographic"
    IDENTIFIER = "identifier"
    # Words around a mention, such as 母亲 and 去年.
    WORDING = "wording"


# Ours come first, then those of the public corpora and their usual translations.
_LABELS = {
    Role.SYMPTOM: """
        SYMPTOM TONGUE PULSE SYMPTOMS SYM SIGN SIGNS ADE SIDEEFF 症状 体征 症状和体征 症状体征
        临床表现 舌象 脉象""",
    Role.FINDING: "FINDING TEST_VALUE PATHOGENESIS 影像所见 检查所见",
    Role.DIAGNOSIS: """
        DISEASE SYNDROME DISEASES DIS DIAGNOSIS REASON 疾病 诊断 疾病和诊断 疾病诊断 西医诊断
        中医诊断 中医证候 证候 证型""",
    Role.FEELING: "EMOTION 情绪",
    Role.PATHOGEN: "PATHOGEN MIC 病原体 微生物",
    Role.HABIT: "HABIT 嗜好 生活习惯",
    Role.TEST: """
        TEST TESTS TEST_ITEMS CHECK EXAM EXAMINATION LAB ITE 检查 检验 检查和检验 检查检验 影像检查
        实验室检验""",
    Role.MEDICINE: "DRUG HERB FORMULA DRU MEDICINE MEDICATION 药物 药品 中药 方剂",
    Role.DOSE: "DOSE AMOUNT 剂量",
    Role.TREATMENT: """
        TREATMENT THERAPY OPERATION SURGERY PROCEDURE PRO 治疗 手术 中医治疗 西医治疗 其他治疗
        中医治则""",
    Role.SITE: "BODY BOD ANATOMY 身体部位 解剖部位 部位",
    Role.DEMOGRAPHIC: "AGE GENDER SEX 年龄 性别",
    Role.IDENTIFIER: "NAME PERSON PER ORG LOC GPE DEPARTMENT DEP 姓名 科室",
    Role.WORDING: "CROWD TIME DATE FEATURE DURATION FREQUENCY LEVEL CLASS METHOD 时间 人群",
}
_ROLES = {label.lower(): role for role, labels in _LABELS.items() for label in labels.split()}


def role_of(label: str) -> Role | None:
    """Case, width and script do not matter. A label may declare its role: `symptom:主诉`."""
    declared, colon, _ = fold(label).partition(":")
    return Role(declared) if colon and declared in tuple(Role) else _ROLES.get(fold(label))
