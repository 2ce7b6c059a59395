"""The same text in other layouts, and its findings in a form that no layout should change."""

import html
import re
import textwrap

import numpy as np

_NO_CONTENT = re.compile(r"\s|</?p>|(?<=&)(?:lt|gt|amp);")


def by_characters(text, width):
    lines = text.split("\n")
    return "\n".join(
        line[at : at + width] for line in lines for at in range(0, len(line) or 1, width)
    )


def by_columns(text, width):
    """As on a screen, where a Chinese character is as wide as two letters."""
    wrapped, used = [], 0
    for char in text:
        size = 1 if char.isascii() else 2
        if char != "\n" and used + size > 2 * width:
            wrapped.append("\r\n")
            used = 0
        wrapped.append(char)
        used = 0 if char == "\n" else used + size
    return "".join(wrapped)


def by_words(text, width):
    return "\n".join(textwrap.fill(line, width) for line in text.split("\n"))


def in_paragraphs(text, boundary="(?<=。)|\n"):
    paragraphs = filter(None, re.split(boundary, text))
    return "\n".join(f"<p>{html.escape(each, quote=False)}</p>" for each in paragraphs)


WRAPPERS = {"by characters": by_characters, "by columns": by_columns, "by words": by_words}
# Each is repeated, to see that time grows with length alone.
FLOODS = {
    "boxes": "□发热 ☑发热",
    "choices": "发热☑有□无",
    "bare boxes": "□",
    "tags": "<b>发热</b><br>",
    "unclosed tags": "<a b=<!--<style>&**",
    "cells": "<td>发热</td>",
    "cues": "无发热，否认如果母亲",
    "comma list": "发热，",
    "allergies": "对发热过敏",
    "fields": "发热：否",
    "headings": "既往史：发热【家族史】",
    "rows": "项目 结果 参考值\n发热 阴性 阴性\n",
    "turns": "医生：发热吗？患者：没有。",
    "wrapped lines": "患者三天前受凉，夜间明显，病程中无发热\n",
    "blank lines": "发热" + " \n" * 3000,
    "spaces": "发热？" + " " * 6000 + "否",
    "marks": "？",
    "words": "发热 无 ",
}


def findings(doc):
    """Offsets count only the characters that every layout has."""
    counts = np.ones(len(doc.text), int)
    for match in _NO_CONTENT.finditer(doc.text):
        counts[slice(*match.span())] = 0
    places = [0, *counts.cumsum().tolist()]
    return {(places[e.start_char], places[e.end_char], e.label_, e._.assertion) for e in doc.ents}
