"""The look and the words that every page shares, the saved ones and `medner serve`'s.

`theme_css()` has the colour variables of light and dark, the focus ring, and these classes:

    <mark class="entity negated">  a mention, in its label's colour and its assertion's look
    <span class="badge negated">   an assertion's name, after its sign
    <span class="swatch">          a label's name, after its colour
    <small data-note="SYMPTOM">    words that are drawn, but neither copied nor searched

A mark or a swatch takes its colour from the variable `--label`, set to `label_colour(label)`.

Jinja pages get their words from `words.py`. A JavaScript page starts with `theme_script()`, which
defines `browserLanguage()` ("en" or "zh"), `labelColour(label)`, `labelName(label, language)`,
`ASSERTIONS` in a legend's order, and `sharedWord(kind, key, language)`, where `kind` is
"assertions", "meanings", "fields" or "values":

    mark.style.setProperty("--label", labelColour("SYMPTOM"));
    sharedWord("assertions", "negated", "zh");  // 否定
"""

import json
from functools import cache, lru_cache
from importlib.resources import files

from .words import (
    ASSERTION_MEANINGS,
    ASSERTION_NAMES,
    CHINESE_LABELS,
    FIELD_NAMES,
    VALUE_NAMES,
    WORDED_FIELDS,
)

# Hue, saturation and lightness. They lie far apart in Oklab, and show on white and on near black.
_COLOURS = {
    "AGE": "218 2% 58%",
    "BODY": "194 83% 50%",
    "DISEASE": "0 88% 48%",
    "DOSE": "164 57% 57%",
    "DRUG": "132 68% 40%",
    "EMOTION": "300 78% 65%",
    "FINDING": "42 89% 52%",
    "FORMULA": "157 78% 25%",
    "GENDER": "198 67% 37%",
    "HABIT": "22 64% 37%",
    "HERB": "86 69% 48%",
    "NAME": "308 36% 43%",
    "PATHOGEN": "57 86% 29%",
    "PULSE": "240 57% 57%",
    "SYMPTOM": "26 95% 50%",
    "SYNDROME": "325 83% 50%",
    "TEST": "209 95% 52%",
    "THERAPY": "255 88% 80%",
    "TONGUE": "348 93% 80%",
    "TREATMENT": "278 83% 55%",
}
_COLOURS |= {name: _COLOURS[label] for label, name in CHINESE_LABELS.items()}


@lru_cache(maxsize=1024)
def label_colour(label: str) -> str:
    """What goes inside CSS's `hsl()`. It depends on the label alone. theme.js does the same."""
    name = label.upper()
    if name in _COLOURS:
        return _COLOURS[name]
    number = 0
    for char in name:
        number = (number * 31 + ord(char)) % 1_000_003
    return f"{number * 137 % 360} 65% {42 + number // 360 % 3 * 10}%"


@cache
def asset(name: str) -> str:
    """A style sheet or script among the shared templates."""
    return (files(__package__) / "templates" / name).read_text("utf-8")


def theme_css() -> str:
    return asset("theme.css")


def theme_script() -> str:
    kinds = {
        "assertions": ASSERTION_NAMES,
        "meanings": ASSERTION_MEANINGS,
        "fields": FIELD_NAMES,
        "values": VALUE_NAMES,
    }
    words = {
        kind: {key: {"en": name, "zh": name.zh} for key, name in names.items()}
        for kind, names in kinds.items()
    }
    theme = {
        "colours": _COLOURS,
        "chineseLabels": CHINESE_LABELS,
        "wordedFields": WORDED_FIELDS,
        "words": words,
    }
    return f"const THEME = {json.dumps(theme, ensure_ascii=False)};\n{asset('theme.js')}"
