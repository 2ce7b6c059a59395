"""Notes from three wards, tagged by a ruler and the rule-based pipes."""

from functools import cache

from typer.testing import CliRunner

from medner_spacy.cli import app
from medner_spacy.io.reading import TableOptions
from medner_spacy.tagging.run import tag
from tests.support import blank
from tests.tagging.notes import save

TERMS = {
    "DISEASE": "肺炎 高血压病 哮喘 呼吸衰竭 糖尿病 骨折 湿疹",
    "SYMPTOM": "发热 咳嗽",
    "DRUG": "青霉素",
    "TEST": "血糖",
    "NAME": "王建国 李秀英",
    "AGE": "56岁",
}
HOSPITAL = "第一附属医院东院区住院部三号楼临床医学中心"
EVERY_CLASS = (
    "现病史：王建国咳嗽三天，无发热，血糖最高7.8mmol/L，考虑肺炎。\n"
    "既往史：既往高血压病，青霉素过敏。\n家族史：母亲有哮喘。\n诊疗计划：如出现呼吸衰竭，及时就诊。"
)
WARDS = {
    "内科": [EVERY_CLASS, *["高血压病，糖尿病。"] * 8],
    "骨科": ["李秀英，56岁，电话13812345678，2021-03-05骨折。", "骨折。", "骨折，高血压病。"],
    "儿科": ["湿疹。", "湿疹，咳嗽。"],
}


@cache
def pipeline(*, assesses=True):
    nlp = blank()
    patterns = [{"label": label, "pattern": x} for label, own in TERMS.items() for x in own.split()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    if assesses:
        for name in ("layout", "assertion", "linker", "details"):
            nlp.add_pipe(f"medner_{name}")
    return nlp


def tagged(output, *, assesses=True, context=False):
    """The id comes after a long column. Returns the output and the warnings."""
    texts = [(HOSPITAL + ward, text) for ward, own in WARDS.items() for text in own]
    rows = [["随访" * 200, ward, f"ZY{n:03}", text] for n, (ward, text) in enumerate(texts, 1)]
    notes = save(output.with_name("notes.csv"), [["备注", "ward", "住院号", "text"], *rows])
    warnings, options = [], TableOptions(text_columns=("text",))
    tag([notes], output, pipeline(assesses=assesses), options, warnings.append, context=context)
    return output, warnings


def medner(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output
