"""Words in English and Chinese, and the names of classes, labels and fields that pages share."""

from collections.abc import Sequence
from typing import Any, Self

from markupsafe import Markup


class Phrase(str):
    """The English, with its Chinese in `zh`. In a template it follows the page's language."""

    en: str
    zh: str

    def __new__(cls, en: str, zh: str) -> Self:
        phrase = super().__new__(cls, en)
        phrase.en, phrase.zh = str(en), str(zh)
        return phrase

    def __html__(self) -> Markup:
        return Markup('<span data-zh="{}">{}</span>').format(self.zh, self.en)


def chinese(value: Any) -> Any:
    """A phrase's Chinese. Any other value is the same in both languages."""
    return value.zh if isinstance(value, Phrase) else value


def say(en: str, zh: str, *values: Any) -> Phrase:
    """Fill the `{}` or `{0}` of both languages. Users' text goes into `values`, never the rest."""
    return Phrase(en.format(*values), zh.format(*map(chinese, values)))


def joined(parts: Sequence[str], en: str = ", ", zh: str = "、") -> Phrase:
    return Phrase(en.join(parts), zh.join(map(chinese, parts)))


# In the order of a legend.
ASSERTION_NAMES = {
    "present": Phrase("present", "存在"),
    "negated": Phrase("negated", "否定"),
    "uncertain": Phrase("uncertain", "可疑"),
    "hypothetical": Phrase("hypothetical", "假设"),
    "historical": Phrase("historical", "既往"),
    "family": Phrase("family", "家族"),
    "allergy": Phrase("allergy", "过敏"),
}
ASSERTION_MEANINGS = {
    "present": Phrase("The patient has it", "患者现有"),
    "negated": Phrase("Denied or ruled out", "否认或已排除"),
    "uncertain": Phrase("Suspected", "疑似，尚未确定"),
    "hypothetical": Phrase("A condition, risk or plan", "条件、风险或计划"),
    "historical": Phrase("In the past", "过去曾有"),
    "family": Phrase("A relative's", "属于亲属"),
    "allergy": Phrase("The patient is allergic to it", "患者对其过敏"),
}
FIELD_NAMES = {
    "text": Phrase("Mention", "实体"),
    "label": Phrase("Label", "类型"),
    "start": Phrase("Start", "起点"),
    "end": Phrase("End", "终点"),
    "confidence": Phrase("Confidence in span and label", "范围与类型的置信度"),
    "assertion": Phrase("Assertion", "状态"),
    "cue": Phrase("Cue", "提示词"),
    "about": Phrase("About", "所指的人"),
    "section": Phrase("Section", "章节"),
    "context": Phrase("Context", "上下文"),
    "concept": Phrase("Concept", "标准名称"),
    "code": Phrase("Code", "编码"),
    "details": Phrase("Details", "详情"),
    "result": Phrase("Result", "结果"),
    "value": Phrase("Value", "数值"),
    "value_to": Phrase("Second value", "第二数值"),
    "unit": Phrase("Unit", "单位"),
    "flag": Phrase("Flag", "高低"),
    "per_day": Phrase("Times a day", "每日次数"),
    "route": Phrase("Route", "给药途径"),
    "prescription": Phrase("Prescription", "处方序号"),
    "duration_days": Phrase("Days", "持续天数"),
    "date": Phrase("Date", "日期"),
    "site": Phrase("Site", "部位"),
    "side": Phrase("Side", "侧别"),
    "size_mm": Phrase("Size (mm)", "大小（毫米）"),
    "qualifier": Phrase("Kind of value", "数值性质"),
}
# The fields whose values are English words, and those values.
WORDED_FIELDS = ("flag", "side", "about", "qualifier")
VALUE_NAMES = {
    "high": Phrase("high", "偏高"),
    "low": Phrase("low", "偏低"),
    "normal": Phrase("normal", "正常"),
    "left": Phrase("left", "左侧"),
    "right": Phrase("right", "右侧"),
    "both": Phrase("both", "双侧"),
    "relative": Phrase("relative", "亲属"),
    "highest": Phrase("highest", "最高值"),
    "lowest": Phrase("lowest", "最低值"),
    "varying": Phrase("varying", "波动范围"),
    "usual": Phrase("usual", "平时水平"),
}
# In English a label is shown as the data has it.
CHINESE_LABELS = {
    "AGE": "年龄",
    "BODY": "部位",
    "DISEASE": "疾病",
    "DOSE": "剂量",
    "DRUG": "药物",
    "EMOTION": "情绪",
    "FINDING": "检查所见",
    "FORMULA": "方剂",
    "GENDER": "性别",
    "HABIT": "嗜好",
    "HERB": "中药",
    "NAME": "姓名",
    "PATHOGEN": "病原体",
    "PULSE": "脉象",
    "SYMPTOM": "症状",
    "SYNDROME": "证候",
    "TEST": "检查",
    "THERAPY": "治法",
    "TONGUE": "舌象",
    "TREATMENT": "治疗",
}


def label_name(label: str) -> Phrase:
    return Phrase(label, CHINESE_LABELS.get(label.upper(), label))


def field_name(field: str) -> str:
    """A field that another component adds goes by its own name."""
    return FIELD_NAMES.get(field, field)
