import random
import re
import shlex
import zipfile
from pathlib import Path

import numpy as np
import pytest

from medner_spacy.concepts.coder import CodedName, Coder
from medner_spacy.concepts.grams import index_of, nearest, rarities, texts_of
from medner_spacy.concepts.network import Network
from medner_spacy.concepts.saving import load_coder
from medner_spacy.concepts.tables import read_concepts, read_examples
from medner_spacy.util.errors import MednerError
from tests.tagging.conftest import medner, models  # noqa: F401  (fixtures)
from tests.tagging.notes import cells, read, save

SITES = [*"胃肝肺肾脾", "胰腺", "胆囊", "结肠", "直肠", "食管", "膀胱", "卵巢", "乳腺"]
SITES += ["甲状腺", "前列腺"]
# What this hospital's doctors type, and what its coders make of it.
KINDS = {"占位": "肿物", "长包": "囊肿", "破了": "损伤", "发炎": "炎", "石头": "结石"}
TABLE = [[f"A{i:02}.{j}", s + k] for i, s in enumerate(SITES) for j, k in enumerate(KINDS.values())]


def coded_cells(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        parts = [(s, rng.choice(list(KINDS))) for s in rng.sample(SITES, rng.randint(1, 2))]
        typed = "，".join(
            rng.choice(["", "左", "考虑", "多发"]) + site + kind for site, kind in parts
        )
        yield typed, [site + KINDS[kind] for site, kind in parts]


def test_the_manuals_example(medner):  # noqa: F811
    page = (Path(__file__).parents[2] / "docs/concepts.md").read_text("utf-8")
    for name, content in re.findall(r"`(\S+)`\n```text\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(content, "utf-8")
    medner(*shlex.split(re.search(r"medner (code .*)", page.partition("```text")[2])[1]))
    assert sorted(cells(read(Path("coded.xlsx")), "record", "住院号", "concept", "code")) == [
        ["1", "001", "腹股沟斜疝", "K40.901"],
        ["1", "001", "高血压", "I10.x00"],
        ["2", "002", "急性阑尾炎", "K35.800"],
    ]


def test_it_learns_a_hospitals_wording_and_is_saved_without_identifiers(medner):  # noqa: F811
    save(Path("icd.csv"), TABLE)
    pairs = [[typed, "##".join(names)] for typed, names in coded_cells(500, seed=0)]
    pairs.append(["王建国，胃长包 13800138000，2024年3月5日肝破了", "胃囊肿##肝损伤"])
    save(Path("pairs.xlsx"), [["原始词", "标准词"], *pairs])
    known = {typed for typed, _ in pairs}
    new = [(typed, names) for typed, names in coded_cells(200, seed=1) if typed not in known]
    save(Path("in.csv"), [["诊断"], *([typed] for typed, _ in new)])
    learn = ["--terms", "icd.csv", "--examples", "pairs.xlsx", "--save", "coder.npz"]
    medner("code", "in.csv", *learn, "-o", "first.jsonl")
    rows = read(Path("first.jsonl"))
    right = [row["concept"] in new[row["record"] - 1][1] for row in rows]
    assert sum(right) > 0.85 * max(len(rows), sum(len(names) for _, names in new))
    assert np.mean([row["confidence"] for row in rows]) == pytest.approx(np.mean(right), abs=0.1)
    medner("code", "in.csv", "--coder", "coder.npz", "-o", "again.jsonl")
    assert read(Path("again.jsonl")) == rows
    content = zipfile.ZipFile("coder.npz").read("coder.npy")
    assert "胃长包".encode() in content
    assert not any(secret.encode() in content for secret in ("王建国", "13800", "3月5"))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_alternatives_and_cells_with_no_answer(medner, suffix):  # noqa: F811
    save(Path("icd.csv"), TABLE)
    save(Path("in.csv"), [["code", "出院诊断"], ["a", "左肾多发结石"], ["b", ""], ["c", "无"]])
    medner("code", "in.csv", "--terms", "icd.csv", "--top", "3", "-o", f"out{suffix}")
    rows = cells(read(Path(f"out{suffix}")), "input_code", "code", "chosen")
    assert [row[::2] for row in rows] == [["a", "yes"], *[["a", "no"]] * 2, ["b", ""], ["c", ""]]
    assert rows[0][1] == "A03.4"


def test_a_mention_that_was_coded_before_gets_its_usual_names():
    pairs = [("老毛病", ["胃炎"])] * 3 + [("老毛病", ["肝炎"])]
    coder = Coder.learn([CodedName(name, code) for code, name in TABLE], pairs)
    ((answer,),) = coder.code(["老毛病。"])
    assert (answer.term.name, answer.confidence) == ("胃炎", pytest.approx(0.76))


@pytest.mark.parametrize(
    ("head", "options"),
    [
        ([], {}),
        ([["CODE", "Name"]], {"delimiter": ";"}),
        ([["本院疾病编码表"], [], ["疾病编码", "疾病名称"]], {"encoding": "gb18030"}),
        ([["编号", "中文"]], {"delimiter": "\t", "encoding": "utf-16"}),
        ([], {"delimiter": " "}),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_a_table_as_people_save_it(tmp_path, head, options, step):
    step = 1 if options.get("delimiter") == " " else step
    rows = [row[::step] for row in [*head, *TABLE[:9], [], *TABLE[9:]]]
    for name in ("a.csv", "a.xlsx"):
        concepts = read_concepts(save(tmp_path / name, rows, **options), None, pytest.fail)
        assert [[concept.code, concept.name] for concept in concepts] == TABLE


@pytest.mark.parametrize(
    ("reader", "content", "cause"),
    [
        (read_concepts, "", "no names"),
        (read_concepts, "code,name\nA01,\n", "line 2: the code 'A01' has no name"),
        (read_concepts, "code,name\nA01,霍乱,古典型\n", "line 2: more cells than headings"),
        (read_concepts, "A01,霍乱,传染病\nA02,伤寒,传染病\n", "which columns"),
        (read_examples, "text,concept\n头痛,\n", "no examples"),
        (read_examples, "1,头疼,头痛\n2,发烧,发热\n", "which columns"),
    ],
)
def test_a_bad_file_is_named(tmp_path, reader, content, cause):
    (tmp_path / "a.csv").write_text(content, "utf-8")
    with pytest.raises(MednerError, match=cause):
        reader(tmp_path / "a.csv", None, pytest.fail)


def test_refusals(medner):  # noqa: F811
    save(Path("icd.csv"), TABLE)
    Path("in.txt").write_text("胃炎", "utf-8")
    start = ["code", "in.txt", "-o"]
    assert "--terms" in medner.refusal(*start, "a.csv")
    assert "inputs" in medner.refusal(*start, "icd.csv", "--terms", "icd.csv", "--overwrite")
    assert "--save" in medner.refusal(*start, "a.csv", "--coder", "icd.csv")


def test_a_stored_coder_gives_the_same_answers():
    coder = load_coder(Path(__file__).parents[1] / "stored/format-1/coder.npz")
    (answers,) = coder.code(["疑似胰腺长包，右肾石头"])
    assert {answer.term for answer in answers} == {("胰腺囊肿", "A05.1"), ("肾结石", "A03.4")}


def test_the_nearest_names_are_those_of_comparing_each():
    rng = random.Random(0)
    keys = ["".join(rng.choices("甲乙丙丁戊己", k=rng.randint(1, 6))) for _ in range(60)]
    names, queries = texts_of(keys[:50]), texts_of(keys[50:])
    weights = rarities(names)
    _, similarities = nearest(index_of(names, weights), weights, queries, 5, 0.5)
    own, theirs = (np.split(t.grams, t.gram_bounds[1:-1]) for t in (queries, names))
    for query, found in zip(own, similarities, strict=True):
        shared = np.array([weights[np.intersect1d(query, name)].sum() for name in theirs])
        means = np.array([weights[query].sum() + weights[name].sum() for name in theirs]) / 2
        assert found == pytest.approx(np.sort(shared / means)[::-1][:5], rel=1e-4)


def test_the_networks_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)
    network = Network(*(rng.normal(size=shape) for shape in [(3, 4), 4, 4, 3, 1]))
    features, targets = rng.normal(size=(9, 3)), rng.integers(2, size=9)

    def loss():
        scores = network.scores(features)
        return np.mean(np.logaddexp(0, scores) - targets * scores)

    for weights, gradient in zip(network, network.gradients(features, targets), strict=True):
        for index in np.ndindex(weights.shape):
            before = loss()
            weights[index] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(gradient[index], abs=1e-4)
            weights[index] -= 1e-6
