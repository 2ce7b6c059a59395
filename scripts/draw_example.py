"""Take the READMEs' pictures from the page of `medner serve`: python -m scripts.draw_example"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parent.parent
MODEL = ROOT / "packages" / "zh_medner_crf" / "zh_medner_crf"
PICTURES = {"en-GB": "example.png", "zh-CN": "example.zh.png"}
NOTE = (
    "咳嗽3天，无发热，血压158/92mmHg，考虑肺炎。\n"
    "既往有二型糖尿病，口服格华止0.5g tid。母亲有哮喘。"
)
# Only the note and its table, with a margin.
STYLE = """
#legend, #findings .actions, #rows .offsets { display: none }
#result { display: grid; gap: 10px; padding: 10px }
"""


@contextmanager
def served() -> Iterator[str]:
    """Yield the address of a server that runs meanwhile."""
    command = [sys.executable, "-m", "medner_spacy", "serve", "--model", str(MODEL), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield server.stdout.readline().removeprefix("Page:").strip()
        finally:
            server.terminate()


def main() -> None:
    with served() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for locale, name in PICTURES.items():
            # The page's content policy would refuse STYLE.
            page = browser.new_page(
                viewport={"width": 1040, "height": 1200}, locale=locale, bypass_csp=True
            )
            page.goto(address)
            page.fill("#text", NOTE)
            page.wait_for_selector("#rows tbody tr")
            page.locator("#result").screenshot(path=ROOT / "docs" / name, style=STYLE)


if __name__ == "__main__":
    main()
