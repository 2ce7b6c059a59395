"""Draw the README's picture from the ready-trained model: python -m scripts.draw_example"""

import shutil
from pathlib import Path

import spacy
from playwright.sync_api import sync_playwright
from spacy import displacy

ROOT = Path(__file__).parent.parent
TEXTS = [
    "患者男，56岁，咳嗽伴双下肢水肿三天，无发热。胸部CT示肺炎，予阿莫西林0.5g口服。",
    "舌红苔黄腻，脉滑数。证属脾胃湿热，治以清热化湿，方用连朴饮加佩兰10g。",
    "我妈有糖尿病，最近老是拉肚子，我好担心，要不要做肠镜？",
]


def main() -> None:
    nlp = spacy.load(ROOT / "packages" / "zh_medner_crf" / "zh_medner_crf")
    labels = nlp.pipe_labels["ner_crf"]
    colours = {label: f"hsl({i * 137.5 % 360:.0f} 75% 87%)" for i, label in enumerate(labels)}
    html = displacy.render(list(nlp.pipe(TEXTS)), style="ent", options={"colors": colours})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 880, "height": 100}, device_scale_factor=1)
        page.set_content(f'<body lang="zh-CN" style="font: 16px sans-serif">{html}</body>')
        page.add_style_tag(content="mark { white-space: nowrap }")
        page.screenshot(path=ROOT / "docs" / "example.png", full_page=True)


if __name__ == "__main__":
    main()
