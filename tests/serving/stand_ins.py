"""Work for an upload's process, which starts quickly because it does not import spaCy."""

import sys
import tempfile
import threading
from base64 import b64encode

COLUMNS = [{"name": "住院号", "example": "001"}, {"name": "<b>主诉", "example": "<i>咳嗽" * 15}]
SHEET = {"title": "", "columns": COLUMNS, "text_columns": ["<b>主诉"], "patient_column": "住院号"}
PIECES = 100


def endless(upload, path, model, report):
    if not upload.is_chosen:
        return report({"sheets": [SHEET]})
    tempfile.mkstemp()
    report({"stage": "tagging", "done": 1000, "total": 4000})
    threading.Event().wait()


def indiscreet(upload, path, model, report):
    print(path, path.read_text(), flush=True)
    print(path, file=sys.stderr, flush=True)
    raise KeyError(path, path.read_text())


def bulky(upload, path, model, report):
    for number in range(PIECES):
        report({"download": "findings", "piece": b64encode(bytes([number]) * 2**18).decode()})
