"""Random corpora, and writers for each format that share no code with the readers."""

import csv
import io
import json
import random
from typing import NamedTuple

from spacy.vocab import Vocab

from medner_spacy.corpus.conversion import convert
from medner_spacy.corpus.loading import load
from medner_spacy.corpus.options import CorpusOptions
from medner_spacy.io.docbins import read_docs
from medner_spacy.schema.gold import SPANS_KEY, Entity, entities_of

LABELS = ["症状", "DRUG", "lab_test"]
ODD_PIECES = ["😷", "𧿹", "䗪", " ", "  ", "\t", "\u3000", "\u2028", "ＣＴ", "O", "B", "1", "#"]
ODD_PIECES += [",", ";", '"', "\\", "-", "=", "{", "["]


class Counting(NamedTuple):
    inclusive: bool = False
    utf16: bool = False
    line_end: str | None = None  # what the annotator's copy had
    origin: int = 0

    def offset(self, text, index):
        before = text[:index]
        if self.line_end:
            before = before.replace("\r\n", "\n").replace("\n", self.line_end)
        return self.origin + (len(before.encode("utf-16-le")) // 2 if self.utf16 else len(before))

    def spans(self, text, spans):
        return [
            (self.offset(text, a), self.offset(text, b) - self.inclusive, label, text[a:b])
            for a, b, label in spans
        ]


def random_corpus(seed, *, nested=True, line_end="\r\n", size=4):
    """Pairs of a text and its sorted spans. Each span starts and ends on a character of its own."""
    rng = random.Random(seed)
    corpus = []
    for _ in range(size):
        text, anchors = "", []
        for code in rng.sample(range(0x4E00, 0x9FA5), rng.randint(4, 14)):
            text += "".join(rng.choices([*ODD_PIECES, line_end, line_end], k=rng.randint(0, 2)))
            anchors.append(len(text))
            text += chr(code)
        spans, taken = set(), set()
        for _ in range(rng.randint(1, 5)):
            first = rng.randrange(len(anchors))
            start, end = anchors[first], rng.choice(anchors[first : first + 3]) + 1
            if nested or taken.isdisjoint(range(start, end)):
                spans.add(Entity(start, end, rng.choice(LABELS)))
                taken.update(range(start, end))
        corpus.append((text + rng.choice(["", "。", line_end]), sorted(spans)))
    return corpus


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def table(rows, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


def one_line(mention):
    return " ".join(mention.split())


def regions(spans):
    return [{"start": a, "end": b, "text": m, "labels": [label]} for a, b, label, m in spans]


def keyed(spans, *keys):
    return [{k: v for k, v in zip(keys, span, strict=False) if k} for span in spans]


def ccks(rows):
    files = {}
    for n, (text, spans) in enumerate(rows):
        files[f"病史-{n}.txtoriginal.txt"] = text
        files[f"病史-{n}.txt"] = "".join(f"{one_line(m)}\t{a}\t{b}\t{x}\n" for a, b, x, m in spans)
    return files


def brat(rows):
    files = {}
    for n, (text, spans) in enumerate(rows):
        files[f"{n}.txt"] = text
        files[f"{n}.ann"] = "".join(f"T1\t{x} {a} {b}\t{one_line(m)}\n" for a, b, x, m in spans)
    return files


def cmeee(rows):
    keys = "start_idx", "end_idx", "type", "entity"
    return {"a.json": json.dumps([{"text": t, "entities": keyed(s, *keys)} for t, s in rows])}


def diakg(rows):
    keys = "start_idx", "end_idx", "entity_type", "entity"
    sentences = [{"sentence": t, "entities": keyed(s, *keys)} for t, s in rows]
    return {"1.json": json.dumps({"paragraphs": [{"sentences": sentences}]}, indent=1)}


def chineseblue(rows):
    keys = "offset", None, "type", "mention"
    return {"a.json": jsonl({"text": t, "mention_data": keyed(s, *keys)} for t, s in rows)}


def label_studio(rows):
    tasks = [
        {"data": {"note": t}, "annotations": [{"result": [{"value": v} for v in regions(s)]}]}
        for t, s in rows
    ]
    return {"a.json": json.dumps(tasks, ensure_ascii=False)}


def label_studio_min(rows):
    return {"a.json": json.dumps([{"text": t, "ner": regions(s)} for t, s in rows])}


def label_studio_csv(rows):
    body = [[n, json.dumps(regions(s)), t] for n, (t, s) in enumerate(rows)]
    return {"a.csv": table([["id", "label", "text"], *body])}


def prodigy(rows):
    keys = "start", "end", "label", "text"
    tasks = ({"text": t, "spans": keyed(s, *keys), "answer": "accept"} for t, s in rows)
    return {"a.jsonl": jsonl(tasks)}


def yidu(rows):
    keys = "start_pos", "end_pos", "label_type"
    return {"a.txt": jsonl({"originalText": t, "entities": keyed(s, *keys)} for t, s in rows)}


def doccano(rows):
    return {"a.jsonl": jsonl({"text": t, "label": [span[:3] for span in s]} for t, s in rows)}


def doccano_entities(rows):
    keys = "start_offset", "end_offset", "label"
    return {"a.jsonl": jsonl({"data": t, "entities": keyed(s, *keys)} for t, s in rows)}


WITH_MENTIONS = [ccks, brat, cmeee, diakg, chineseblue, prodigy]
WITH_MENTIONS += [label_studio, label_studio_min, label_studio_csv]
WITHOUT_MENTIONS = [yidu, doccano, doccano_entities]


def written(writer, corpus, counting=None):
    return writer([(text, (counting or Counting()).spans(text, spans)) for text, spans in corpus])


def save(folder, files, encoding="utf-8"):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode(encoding)
        (folder / name).write_bytes(data)
    return folder


def contents(source, **reading):
    return [(text.text, text.entities) for text in load([source], CorpusOptions(**reading)).texts]


def docs_in(path):
    return list(read_docs(path, Vocab()))


def spans_in(path):
    return [(doc.text, entities_of(doc.spans[SPANS_KEY])) for doc in docs_in(path)]


def converted(folder, files, reading=None, **options):
    """The Docs and the report's text."""
    report = convert([save(folder / "in", files)], folder / "out.spacy", reading, **options)
    return docs_in(folder / "out.spacy"), "\n".join(report.lines())
