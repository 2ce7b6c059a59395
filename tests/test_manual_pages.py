"""The manual's links lead somewhere, and its Chinese pages agree with the English ones."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    ROOT / "assets/README.md",
    ROOT / "packages/zh_medner_crf/README.md",
]
TRANSLATED = ["README", "docs/patients", "docs/correcting"]
CODE_BLOCK = re.compile(r"```\w+\n(.*?)```", re.DOTALL)


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code_of(page):
    lines = "".join(CODE_BLOCK.findall(page.read_text("utf-8"))).splitlines()
    return [shlex.split(line, comments=True) for line in lines]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken


@pytest.mark.parametrize("name", TRANSLATED)
def test_a_chinese_page_has_the_english_ones_commands(name):
    """Other tests run the English ones. A Chinese guide may leave out the last examples."""
    english, chinese = code_of(ROOT / f"{name}.md"), code_of(ROOT / f"{name}.zh.md")
    assert chinese
    assert chinese == english[: len(chinese)]


def test_the_chinese_walk_through_shows_the_same_notes_and_table():
    english, chinese = (
        re.findall(r"(?:^\|.*\n)+", prose_of(ROOT / "docs" / name), re.MULTILINE)[:2]
        for name in ("patients.md", "patients.zh.md")
    )
    assert chinese == english
