"""From a dropped file to its downloads, in Chromium."""

import openpyxl
import pytest
from typer.testing import CliRunner

from medner_spacy.cli import app
from tests.evaluation.browser import CHINESE, DARK, PHONE, opened
from tests.serving import stand_ins
from tests.serving.client import wait_until
from tests.serving.looks import assert_readable
from tests.serving.samples import workbook

HEADER = ["编号", "记录日期", "现病史", "既往史", "备注"]
WARD = [
    HEADER,
    [
        "001",
        "2024-03-05",
        "3天前咳嗽，无发热。",
        "糖尿病10年。对青霉素过敏。",
        "家属陪同，已告知。",
    ],
    ["002", "2024-03-06", "血红蛋白102g/L。", "否认糖尿病。", None],
]
CLINIC = [HEADER, ["001", "2024-04-02", "考虑肺炎。", None, None], ["合计", 1]]
DROP = """name => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["text"], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def cells_of(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def test_the_downloads_are_what_the_commands_write(
    browser, full_url, model, scratch, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    notes = workbook(tmp_path / "住院 病历.xlsx", 病房=WARD, 门诊=CLINIC)
    with opened(full_url, **CHINESE, **PHONE, **DARK) as page:
        page.click("nav >> text=表格")
        assert "500 MB" in page.inner_text("#drop")
        page.set_input_files("#file", notes)
        page.uncheck("[type=checkbox][value=备注]")
        page.click("#start")
        assert page.inner_text("#file-problem") == "请选择患者编号所在的列。"
        assert page.is_disabled("#patient-column [value=现病史]")
        page.select_option("#patient-column", "编号")
        page.select_option("#date-column", "记录日期")
        page.fill("#concepts", "糖尿病，血红蛋白")
        page.click("#start")
        page.wait_for_selector("#outcome")
        assert not any(scratch.glob("medner-*"))
        assert page.inner_text("#totals") == "3 行，7 个实体，2 位患者"
        assert "工作表“门诊” 第 3 行：该行是合计" in page.inner_text("#notices")
        assert_readable(page)
        page.click("#language")
        assert "sheet 门诊, row 3: it is a total" in page.inner_text("#notices")
        for kind in ("findings", "patients"):
            with page.expect_download() as download:
                page.click(f"#download-{kind}")
            assert download.value.suggested_filename == f"住院 病历.{kind}.xlsx"
            download.value.save_as(f"page-{kind}.xlsx")

    dated = ["--date-column", "记录日期"]
    texts = ["--text-column", "现病史", "--text-column", "既往史"]
    for command in (
        ["tag", notes.name, "--model", str(model), *texts, "-o", "findings.xlsx"],
        [
            "table",
            "findings.xlsx",
            "--by",
            "编号",
            "--columns",
            "糖尿病,血红蛋白",
            "-o",
            "patients.xlsx",
        ],
    ):
        assert CliRunner().invoke(app, [*command, *dated]).exit_code == 0
    assert cells_of("page-findings.xlsx") == cells_of("findings.xlsx")
    assert cells_of("page-patients.xlsx") == cells_of("patients.xlsx")
    assert cells_of("patients.xlsx")["patients"][1] == ("001", None, None, "yes", None, "青霉素")


@pytest.fixture
def page(browser, url):
    with opened(url, **CHINESE) as page:
        yield page


def test_a_drop_anywhere_then_progress_and_cancelling(page, scratch, endless):
    page.evaluate(DROP, "<u>notes.csv")
    page.click("#start")
    page.wait_for_selector("#progress[value='0.25']")
    assert page.inner_text("#stage") == "正在识别：1,000 / 4,000"
    assert page.inner_text("#text-columns b >> nth=1") == "<b>主诉"
    assert page.locator("main :is(i, u)").count() == 0
    assert any(scratch.glob("medner-*"))
    page.click("#cancel")
    assert page.is_hidden("#working") and page.is_enabled("#start")
    wait_until(lambda: not any(scratch.glob("medner-*")))
    assert page.is_hidden("#file-problem")


def test_errors_come_in_the_pages_language(page, monkeypatch):
    page.evaluate(DROP, "notes.pdf")
    assert page.inner_text("#file-problem") == "请上传 Excel 或 CSV 文件。"
    page.evaluate(DROP, "empty.csv")
    page.wait_for_selector("text=文件中没有数据行。")
    monkeypatch.setattr("medner_spacy.serving.uploads.answer", stand_ins.indiscreet)
    page.evaluate(DROP, "notes.csv")
    page.wait_for_selector("text=服务器处理失败")
    page.evaluate("Object.defineProperty(File.prototype, 'size', { value: 500_000_001 })")
    page.evaluate(DROP, "notes.csv")
    assert "文件超过 500 MB" in page.inner_text("#file-problem")
