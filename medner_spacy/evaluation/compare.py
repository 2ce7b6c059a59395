"""Several evaluations side by side, from their `metrics.json` files."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from ..io.outputs import Guard, head_of_file, staged
from ..pages.charts import Bar, bar_chart, interval_chart
from ..pages.rendering import is_page, render
from ..pages.tables import (
    MISSING,
    PRECISION,
    RECALL,
    Swatch,
    TextTable,
    escape_markdown,
    interval,
    percent,
)
from ..pages.words import FIELD_NAMES, Phrase, joined, say
from .contrasts import Contrast, contrast_table, contrasts_of
from .figures import progress_curves
from .metrics import METRICS_FILE
from .runs import Run, read_runs

PAGE_FILE = "compare.html"
TABLE_FILE = "compare.md"
_RUN = Phrase("Run", "模型")
_TRAINING = Phrase("Training", "训练时间")
_SPEED = Phrase("Characters a second", "每秒字符数")
_SCOPE = Phrase(
    "A difference is clear if its interval leaves out zero. The interval covers the choice of test "
    "texts, not the luck of training: to compare two recipes, train each with several seeds.",
    "区间不包含 0 时，差异才算明确。区间只反映测试文本的抽样误差，不包括训练的随机性："
    "要比较两种训练方法，请各用几个随机种子训练。",
)
_MANY = Phrase(
    "Each interval stands alone, so among many equal runs about one in 20 will seem to differ.",
    "各区间单独计算：即使模型水平相同，大约每 20 次比较也会有一次显得有差异。",
)


class Comparison(NamedTuple):
    table: TextTable
    contrasts: list[Contrast]
    warnings: list[Phrase]

    @property
    def scope(self) -> Phrase:
        return joined([_SCOPE, _MANY], " ", "") if len(self.contrasts) > 1 else _SCOPE

    def markdown(self) -> str:
        verdicts = [contrast_table(self.contrasts).markdown(), self.scope] if self.contrasts else []
        return "\n\n".join([self.table.markdown(), *verdicts])


def compare(folders: list[Path], output: Path, *, overwrite: bool = False) -> Comparison:
    """Write the page and the Markdown tables into the folder `output`."""
    runs = read_runs(folders)
    comparison = Comparison(_overview(runs), contrasts_of(runs), _warnings(runs))
    page = _page(runs, comparison)
    warnings = [f"**Warning:** {escape_markdown(warning)}" for warning in comparison.warnings]
    markdown = "\n\n".join([comparison.markdown(), *warnings])
    guard = Guard([folder / METRICS_FILE for folder in folders], overwrite, _is_earlier)
    with staged(output, guard) as folder:
        (folder / PAGE_FILE).write_text(page, encoding="utf-8")
        (folder / TABLE_FILE).write_text(markdown + "\n", encoding="utf-8")
    return comparison


def _is_earlier(path: Path) -> bool:
    is_table = re.match(rb"\| Run +\| +Precision \| +Recall \|", head_of_file(path))
    return is_page(path, "Comparison of runs") or is_table is not None


def _warnings(runs: list[Run]) -> list[Phrase]:
    warnings = []
    if others := [run.name for run in runs if not run.has_data_of(runs[0])]:
        warnings.append(
            say(
                "These runs were not all scored on the same data: do not compare {} with {}.",
                "这些模型的测试数据不完全相同：{} 与 {} 的分数不可比较。",
                joined(others),
                runs[0].name,
            )
        )
    if len(runs) > 1 and (unpaired := [run.name for run in runs if run.counts_per_text is None]):
        warnings.append(
            say(
                "No paired interval for {}: run `medner evaluate` again, to count each text.",
                "{} 缺少每条文本的计数，无法给出配对区间。请重新运行 medner evaluate。",
                joined(unpaired),
            )
        )
    concerned = defaultdict(list)
    for run in runs:
        for warning in run.warnings:
            concerned[warning].append(run.name)
    return warnings + [say("{}: {}", "{}：{}", joined(x), own) for own, x in concerned.items()]


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    if seconds < 100:
        return say("{:.0f} s", "{:.0f} 秒", seconds)
    return say("{:.1f} min", "{:.1f} 分钟", seconds / 60)


def _overview(runs: list[Run]) -> TextTable:
    return TextTable(
        [_RUN, PRECISION, RECALL, "F1", Phrase("95% interval", "95% 区间"), _TRAINING, _SPEED],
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


def _cost_charts(runs: list[Run]) -> list[Markup]:
    times = [Bar(run.name, run.training_seconds, _duration(run.training_seconds)) for run in runs]
    speeds = [
        Bar(run.name, run.characters_per_second, f"{run.characters_per_second:,.0f}")
        for run in runs
    ]
    charts = [bar_chart(_SPEED, speeds)]
    return [*charts, bar_chart(_TRAINING, times)] if any(bar.value for bar in times) else charts


def _page(runs: list[Run], comparison: Comparison) -> str:
    labels = sorted({label for run in runs for label in run.f_by_label})
    by_label = TextTable(
        [FIELD_NAMES["label"], *(run.name for run in runs)],
        [[Swatch(x), *(percent(run.f_by_label.get(x)) for run in runs)] for x in labels],
    )
    title = Phrase("Difference in F1, with its 95% paired interval", "F1 之差及其 95% 配对区间")
    bars = [contrast.bar() for contrast in comparison.contrasts]
    histories = {run.name: run.history for run in runs if len(run.history) > 1}
    return render(
        __package__,
        "compare.html",
        runs=runs,
        comparison=comparison,
        differences=interval_chart(title, bars) if bars else None,
        by_label=by_label,
        costs=_cost_charts(runs),
        progress=progress_curves(histories) if histories else None,
    )
