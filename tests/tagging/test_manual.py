"""The commands of three pages, in order, with a tiny model under the default's name."""

import re
import shlex
import shutil
from pathlib import Path

from medner_spacy.pipelines.loading import load_pipeline
from tests.support import example, overfit, tiny_pipeline
from tests.tagging.notes import cells, read

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ["tagging.md", "statistics.md", "correcting.md"]
MANUAL = "".join((DOCS / page).read_text("utf-8") for page in PAGES)
MARKED = [
    "[咳嗽|SYMPTOM]三天，无[发热|SYMPTOM]，既往有[高血压|DISEASE]。",
    "今日查房。",
    "孩子[发热|SYMPTOM]两天，伴[咳嗽|SYMPTOM]，吃了[布洛芬|DRUG]。",
    "否认[哮喘|DISEASE]史，夜间[咳嗽|SYMPTOM]，[发热|SYMPTOM]。",
]


def test_tag_correct_and_fine_tune(medner, monkeypatch):
    monkeypatch.setattr("medner_spacy.tagging.run.load_pipeline", load_pipeline)
    nlp = tiny_pipeline()
    overfit(nlp, [example(nlp, note) for note in MARKED], steps=50).add_pipe("medner_assertion")
    nlp.to_disk("tiny")
    Path("notes.csv").write_text(re.search(r"```text\n(.*?)```", MANUAL, re.DOTALL)[1], "utf-8")
    for line in "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).splitlines():
        _, command, *arguments = shlex.split(line.replace("zh_medner_crf", "tiny"))
        if command == "convert":
            shutil.copy("review.jsonl", "corrected.jsonl")
        elif command == "train":
            arguments.append("--training.max_steps=1")
        elif command == "tag" and "--model" not in arguments:
            arguments += ["--model", "tiny"]
        medner(command, *arguments)
    assert cells(read(Path("findings.xlsx")), "id", "text", "assertion")[:4] == [
        ["001", "咳嗽", "present"],
        ["001", "发热", "negated"],
        ["001", "高血压", "historical"],
        ["002", "", ""],
    ]
    assert "儿科" in Path("findings.html").read_text("utf-8")
    assert "| after " in Path("comparison/compare.md").read_text("utf-8")
