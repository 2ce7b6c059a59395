"""The real workflow, real wheels and a real browser."""

import json
import re
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from scripts.run import spacy_arguments
from tests.evaluation.browser import opened

ROOT = Path(__file__).parent.parent
EXTRAS = ("torch", "transformers", "spacy_transformers", "gensim", "scipy", "pandas", "pyarrow")
CHECK = """
import sys
import spacy
doc = spacy.load("zh_medner_crf")("患者，男，56岁，咳嗽三天。")
assert sys.modules["medner_spacy"].__file__.startswith(sys.prefix)
assert ("男", "GENDER") in [(span.text, span.label_) for span in doc.ents], doc.ents
assert all(0 < span._.confidence <= 1 for span in doc.ents)
"""
# spaCy's command, splitting each step's arguments as it does there.
AS_ON_WINDOWS = """
import weasel.util.commands
from spacy.cli import setup_cli
weasel.util.commands.is_windows = True
setup_cli()
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def environment(folder, without=()):
    """A venv of its own that borrows the dependencies, since torch is too large to reinstall."""
    venv.create(folder)
    python = folder / "bin" / "python"
    own = Path(
        run(python, "-c", "import site; print(site.getsitepackages()[0])", cwd=folder).strip()
    )
    (borrowed := folder / "borrowed").mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith((*without, "zh_medner_crf")):
            (borrowed / entry.name).symlink_to(entry)
    # A .pth file adds the folder, but not the editable install that is listed in it.
    (own / "borrowed.pth").write_text(str(borrowed), encoding="utf-8")
    return python


def pip_install(python, *what):
    options = ["--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    run(python, "-m", "pip", "install", *options, *what, cwd=python.parent)


def workflow(python, project, name, launch=("-m", "spacy"), **variables):
    overrides = [part for key, value in variables.items() for part in (f"--vars.{key}", value)]
    return run(python, *launch, "project", "run", name, ".", *overrides, cwd=project)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    for name in ("medner_spacy", "configs"):
        shutil.copytree(ROOT / name, source / name)
    shutil.copytree(ROOT / "assets", source / "assets", ignore=shutil.ignore_patterns("public"))
    return source


@pytest.fixture(scope="module")
def python(tmp_path_factory, source):
    """An interpreter with the library installed from a wheel that setuptools built."""
    python = environment(tmp_path_factory.mktemp("venv"))
    pip_install(python, source)
    return python


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "项目 folder"
    for name in ("configs", "scripts", "packages/zh_medner_crf"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "project.yml", folder)
    shutil.copy(ROOT / "assets" / "sample.jsonl", folder / "我的 notes.jsonl")
    return folder


def few_notes(project):
    lines = (project / "我的 notes.jsonl").read_bytes().splitlines()
    (project / "few.jsonl").write_bytes(b"\n".join(lines[::60]))
    return project / "few.jsonl"


def test_the_ready_trained_package_installs_and_runs_the_manuals_examples(source, project):
    python = environment(project.with_name("plain"), without=EXTRAS)
    pip_install(python, source, project / "packages/zh_medner_crf")
    run(python, "-c", CHECK, cwd=python.parent)
    for page in ("README.md", "README.zh.md", "docs/component.md"):
        examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
        assert run(python, "-c", "".join(examples), cwd=python.parent)
    first = re.search(r"```python\n(.*?)```", (ROOT / "docs/assertion.md").read_text("utf-8"), re.S)
    assert "发热 negated 无" in run(python, "-c", first[1], cwd=python.parent)


def test_one_variable_trains_from_scratch_and_distil_takes_raw_notes(python, project):
    (project / "raw.txt").write_text("昨天咳嗽，今天头痛。", encoding="utf-8")
    variables = {"corpus": few_notes(project).name, "overrides": "training.max_steps=2"}
    workflow(python, project, "convert", **variables)
    assert "Continuing" not in workflow(python, project, "train", base="", **variables)
    teacher = "packages/zh_medner_crf/zh_medner_crf"
    options = {"raw_notes": "raw.txt", "teacher": teacher, "base": ""}
    assert "Tagging 10 " in workflow(python, project, "train-distilled", **options, **variables)


def test_all_builds_a_model_whose_wheels_work_elsewhere(python, project, tmp_path):
    variables = {"corpus": "我的 notes.jsonl", "overrides": "training.max_steps=20"}
    printed = workflow(python, project, "all", ("-c", AS_ON_WINDOWS), **variables)
    assert "Continuing from packages/" in printed
    weights = "packages/zh_medner_crf/zh_medner_crf/ner_crf/model"
    assert (project / weights).read_bytes() == (ROOT / weights).read_bytes()
    assert json.loads((project / "metrics/metrics.json").read_bytes())["ents_f"] > 0.75
    with opened(project / "metrics/entities.html") as page:
        assert "男" in page.inner_text("body")
        assert page.locator("mark").count() > 20
    with opened(project / "metrics/report.html") as page:
        assert "B-HERB" in page.text_content("body")

    elsewhere = environment(tmp_path / "elsewhere", without=EXTRAS)
    pip_install(elsewhere, *(project / "packages/dist").glob("*.whl"))
    run(elsewhere, "-c", CHECK, cwd=tmp_path)
    medner = elsewhere.with_name("medner")
    run(medner, "convert", few_notes(project), "-o", "all.spacy", cwd=tmp_path)
    steps = "--training.max_steps=1"
    run(medner, "train", "all.spacy", "all.spacy", "-o", "out", steps, cwd=tmp_path)
    assert (tmp_path / "out/model-best/ner_crf/model").is_file()


def test_the_launcher_takes_a_windows_path(python, project):
    assert spacy_arguments(["--vars.corpus", r"C:\my data\notes"], "\\")[2:] == [
        "all",
        str(ROOT),
        "--vars.corpus",
        "C:/my data/notes",
    ]
    run(python, "-m", "scripts.run", "convert", "--vars.corpus", few_notes(project), cwd=project)
    assert (project / "corpus/converted/train.spacy").is_file()


def test_compare_takes_every_config_through_the_workflow(python, project, checkpoints):
    for name, kind in (("bert_crf", "bert"), ("bert_bilstm_crf", "albert")):
        config = project / f"configs/{name}.cfg"
        text = config.read_text("utf-8")
        config.write_text(text.replace("google-bert/bert-base-chinese", str(checkpoints[kind])))
    names = sorted(path.stem for path in (project / "configs").glob("*.cfg"))
    assert len(names) == 8
    variables = {"compare": " ".join(names), "overrides": "training.max_steps=2"}
    workflow(python, project, "compare", corpus=few_notes(project).name, **variables)
    with opened(project / "metrics/compare/compare.html") as page:
        assert all(name in page.inner_text("body") for name in names)
    workflow(python, project, "vectors")
    assert (project / "training/vectors.txt").read_text("utf-8").split()[1] == "300"
