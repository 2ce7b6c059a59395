"""Several evaluations side by side, from their `metrics.json` files."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from ..io.outputs import Guard, head_of_file, staged
from ..pages.charts import Bar, bar_chart
from ..pages.rendering import is_page, render
from ..pages.tables import MISSING, TextTable, interval, percent
from ..util.errors import MednerError
from .figures import History, dev_f_curves
from .metrics import METRICS_FILE

PAGE_FILE = "compare.html"
TABLE_FILE = "compare.md"


class Run(NamedTuple):
    name: str
    data_fingerprint: str
    precision: float
    recall: float
    f: float
    f_interval: list[float] | None
    f_by_label: dict[str, float]
    characters_per_second: float
    training_seconds: float | None
    history: History


class Comparison(NamedTuple):
    table: TextTable
    warning: str | None


def compare(folders: list[Path], output: Path, *, overwrite: bool = False) -> Comparison:
    """Write the page and the Markdown table into the folder `output`."""
    names = [folder.resolve().name for folder in folders]
    runs = [
        _read_run(folder, name if names.count(name) == 1 else str(folder))
        for folder, name in zip(folders, names, strict=True)
    ]
    same_data = len({run.data_fingerprint for run in runs}) == 1
    comparison = Comparison(
        _overview(runs), None if same_data else "These runs were not all scored on the same data."
    )
    page = _page(runs, comparison)
    guard = Guard([folder / METRICS_FILE for folder in folders], overwrite, _is_earlier)
    with staged(output, guard) as folder:
        (folder / PAGE_FILE).write_text(page, encoding="utf-8")
        (folder / TABLE_FILE).write_text(comparison.table.markdown() + "\n", encoding="utf-8")
    return comparison


def _is_earlier(path: Path) -> bool:
    is_table = re.match(rb"\| Run +\| +Precision \| +Recall \|", head_of_file(path))
    return is_page(path, "Comparison of runs") or is_table is not None


def _read_run(folder: Path, name: str) -> Run:
    path = folder / METRICS_FILE
    if not path.is_file():
        raise MednerError(f"{folder}: no {METRICS_FILE} there. Make one with `medner evaluate`.")
    try:
        metrics = json.loads(path.read_bytes())
        training = metrics["training"] or {"seconds": None, "history": []}
        return Run(
            name=name,
            data_fingerprint=metrics["data_fingerprint"],
            precision=float(metrics["ents_p"]),
            recall=float(metrics["ents_r"]),
            f=float(metrics["ents_f"]),
            f_interval=metrics["ents_f_interval"],
            f_by_label={label: row["f"] for label, row in metrics["ents_per_type"].items()},
            characters_per_second=float(metrics["characters_per_second"]),
            training_seconds=training["seconds"],
            history=training["history"],
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise MednerError(f"{path}: not a file that `medner evaluate` wrote.") from error


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    return f"{seconds:.0f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


def _overview(runs: list[Run]) -> TextTable:
    return TextTable(
        ["Run", "Precision", "Recall", "F1", "95% interval", "Training", "Characters a second"],
        [
            [
                run.name,
                *map(percent, (run.precision, run.recall, run.f)),
                interval(run.f_interval),
                _duration(run.training_seconds),
                f"{run.characters_per_second:,.0f}",
            ]
            for run in runs
        ],
    )


def _page(runs: list[Run], comparison: Comparison) -> str:
    labels = sorted({label for run in runs for label in run.f_by_label})
    by_label = TextTable(
        ["Label", *(run.name for run in runs)],
        [[label, *(percent(run.f_by_label.get(label)) for run in runs)] for label in labels],
    )
    scores = [
        Bar(run.name, 100 * run.f, percent(run.f), [100 * end for end in run.f_interval or []])
        for run in runs
    ]
    times = [Bar(run.name, run.training_seconds, _duration(run.training_seconds)) for run in runs]
    speeds = [
        Bar(run.name, run.characters_per_second, f"{run.characters_per_second:,.0f}")
        for run in runs
    ]
    charts = [bar_chart("F1 (%) with its 95% interval", scores, as_dots=True)]
    if any(run.history for run in runs):
        histories = {run.name: run.history for run in runs}
        charts.append(dev_f_curves(histories, x="seconds", x_title="Seconds of training"))
        charts.append(bar_chart("Training time (seconds)", times))
    charts.append(bar_chart("Characters a second", speeds))
    return render(
        __package__, "compare.html", comparison=comparison, by_label=by_label, charts=charts
    )
