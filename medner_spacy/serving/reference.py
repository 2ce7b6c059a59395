"""The API's description, as its page needs it: with short type names, and in Chinese too."""

from typing import Any

from ..pages.words import Phrase
from . import limits

# By a route's name, a status, or an object and its field.
_CHINESE = {
    "api": (
        f"识别中文文本中的医学实体。每个请求最多 {limits.MOST_CHARACTERS:,} 个字符、"
        f"{limits.MOST_TEXTS:,} 条文本、{limits.MOST_BYTES // 10**6} MB。"
    ),
    "tag": "识别一条文本",
    "tag_batch": "识别一批文本",
    "model": "查看模型信息，或检查服务是否在运行",
    "200": "成功。",
    "400": "请求体不是 UTF-8 编码的 JSON。",
    "413": "请求过大。",
    "415": "Content-Type 不是 application/json。",
    "422": "缺少字段、字段类型不对，或文本含有孤立的代理码元（半个表情符号）。",
    "OneText.text": "要识别的文本，可以为空。",
    "Batch.texts": "要识别的各条文本。",
    "Result.entities": "各实体（含嵌套实体），按文中顺序排列。",
    "BatchResult.results": "每条文本一个结果，顺序不变。",
    "ModelInfo.name": "模型的名称，如 zh_medner_crf。",
    "ModelInfo.version": "模型的版本。",
    "ModelInfo.pipeline": "各组件，按运行顺序排列。",
    "ModelInfo.labels": "各组件声明的实体类型。",
    "Refusal.detail": "出错的原因，不会引用请求的内容。",
    "Entity.text": "实体的原文。",
    "Entity.label": "实体类型，如 SYMPTOM。",
    "Entity.start": "起点，按码位计数，一个表情符号算一个。",
    "Entity.end": "终点，即最后一个码位之后的位置。",
    "Entity.confidence": "范围与类型都正确的概率。没有 ner_crf 时为 null。",
    "Entity.assertion": (
        "状态：negated（否定）、hypothetical（假设）、uncertain（可疑）、family（家族）、"
        "allergy（过敏）、historical（既往）或 present（存在）。没有 medner_assertion 时为 null。"
    ),
    "Entity.cue": "决定状态的词语，如“否认”。",
    "Entity.about": "说的是别人时为 relative，否定句中也是如此。",
    "Entity.section": "所在的章节。",
    "Entity.concept": "标准名称。不能确定时为 null。",
    "Entity.code": "标准名称的编码，如疾病的 ICD-10 编码。",
    "Entity.result": "检查结果的原文，不含单位：<0.01、2+ 或 阴性。",
    "Entity.value": "结果或剂量的数值，或嗜好的每日用量。",
    "Entity.value_to": "范围的上限，或舒张压。",
    "Entity.unit": "数值的单位，写法已统一。",
    "Entity.flag": "high（偏高）、low（偏低）或 normal（正常），依据箭头、措辞或文中的参考范围。",
    "Entity.per_day": "每日给药次数。",
    "Entity.route": "给药途径的标准名称，如静脉滴注。",
    "Entity.prescription": "同一处方中的中药序号相同。每条文本从 1 计起。",
    "Entity.duration_days": "持续的天数。一个月按 30 天、一年按 365 天计。",
    "Entity.date": "日期，精度与原文一致：2021-03-05、2021-03 或 2021。",
    "Entity.site": "所在部位的原文。",
    "Entity.side": "left（左侧）、right（右侧）或 both（双侧）。",
    "Entity.size_mm": "最大径，单位为毫米。",
    "Entity.qualifier": (
        "结果不是单次测量时，为 highest（最高）、lowest（最低）、varying（波动）或 usual（平时）。"
    ),
}


def with_chinese(english: str, key: str) -> str:
    """A field that a user's component adds has only its own description."""
    return Phrase(english, _CHINESE[key]) if key in _CHINESE else english


def type_name(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return schema["$ref"].rpartition("/")[2]
    if "anyOf" in schema:
        return " | ".join(map(type_name, schema["anyOf"]))
    return f"{type_name(schema['items'])}[]" if "items" in schema else schema["type"]
