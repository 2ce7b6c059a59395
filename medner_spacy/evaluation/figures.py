"""What each figure of an evaluation plots."""

import math
from typing import Any

import numpy as np
from markupsafe import Markup

from ..pages.charts import Axis, Cell, Series, heat_map, line_chart
from ..pages.tables import Swatch
from ..pages.words import Phrase, say

History = list[dict[str, float]]

_PERCENTS = [0.0, 20.0, 40.0, 60.0, 80.0, 100.0]
_STEP, _DEV = Phrase("Step", "步数"), Phrase("Dev", "验证集")
_PRECISION = Phrase("Precision (%)", "精确率（%）")


def _learning_curve(name: str, history: History, x: str, y: str, scale: float = 1) -> Series:
    # Step 0 comes before any learning, and would flatten the rest of the curve.
    rows = [row for row in history if row["step"] and row[y] is not None and math.isfinite(row[y])]
    return Series(name, [(row[x], scale * row[y]) for row in rows], dots=len(rows) <= 40)


def _x_axis(title: str, series: list[Series]) -> Axis:
    return Axis.covering(title, [0, *(x for line in series for x, _ in line.points)])


def _y_values(series: list[Series]) -> list[float]:
    return [y for line in series for _, y in line.points]


def loss_curves(history: History) -> Markup:
    series = [
        _learning_curve(Phrase("Training", "训练集"), history, "step", "train_loss"),
        _learning_curve(_DEV, history, "step", "dev_loss"),
    ]
    title = Phrase("Negative log-likelihood a token", "每个词元的负对数似然")
    losses = _y_values(series)
    axis = Axis.logarithmic if min(losses, default=0) > 0 else Axis.covering
    return line_chart(Phrase("Loss", "损失"), series, _x_axis(_STEP, series), axis(title, losses))


def dev_f_curve(history: History) -> Markup:
    series = [_learning_curve(_DEV, history, "step", "dev_f", 100)]
    y_axis = Axis.covering("F1 (%)", _y_values(series))
    return line_chart(Phrase("Dev F1", "验证集 F1"), series, _x_axis(_STEP, series), y_axis)


def progress_curves(histories: dict[str, History]) -> Markup:
    """Each run against its own best, as nothing shows that two runs had the same dev set."""
    series = []
    for name, history in histories.items():
        curve = _learning_curve(name, history, "seconds", "dev_f")
        best = max(_y_values([curve]), default=0)
        series.append(
            curve._replace(points=[(x, 100 * (y / best)) for x, y in curve.points if best])
        )
    title = Phrase("How soon each run learned", "各模型的学习速度")
    y_title = Phrase("% of the run's own best dev F1", "占该模型自身最佳验证集 F1 的百分比")
    x_axis = _x_axis(Phrase("Seconds of training", "训练时间（秒）"), series)
    return line_chart(title, series, x_axis, Axis.covering(y_title, [99, *_y_values(series)]))


def reliability_curve(confidence: dict[str, Any]) -> Markup:
    bins = [(100 * row["confidence"], 100 * row["p"]) for row in confidence["reliability"]]
    ideal = Series(
        Phrase("Perfect calibration", "理想校准"), [(0, 0), (100, 100)], dots=False, dashed=True
    )
    series = [Series(Phrase("This model", "本模型"), bins), ideal]
    x_axis = Axis(Phrase("Confidence (%)", "置信度（%）"), _PERCENTS)
    return line_chart(Phrase("Reliability", "可靠性"), series, x_axis, Axis(_PRECISION, _PERCENTS))


def precision_recall_curve(confidence: dict[str, Any]) -> Markup:
    points = [(100 * row["r"], 100 * row["p"]) for row in confidence["curve"]]
    series = [
        Series(Phrase("As the threshold falls", "阈值由高到低"), points, dots=len(points) == 1)
    ]
    if chosen := confidence["at_wanted_precision"]:
        name = say("Threshold {}", "阈值 {}", chosen["threshold"])
        series.append(Series(name, [(100 * chosen["r"], 100 * chosen["p"])]))
    y_axis = Axis.covering(_PRECISION, [*_y_values(series), 90, 100])
    x_axis = Axis(Phrase("Recall (%)", "召回率（%）"), _PERCENTS)
    return line_chart(Phrase("Precision and recall", "精确率与召回率"), series, x_axis, y_axis)


def confusion_matrix(confusion: dict[str, Any]) -> Markup:
    labels, matrix = confusion["labels"], confusion["matrix"]

    def cell(row: int, column: int) -> Cell:
        count = matrix[row][column]
        if row == column == len(labels):
            return Cell(None)
        if not count:
            return Cell(0)
        # The square root keeps rare confusions visible.
        strength = math.sqrt(count / sum(matrix[row]))
        return Cell(strength if row == column else -strength, str(count))

    cells = [[cell(row, column) for column in range(len(matrix))] for row in range(len(matrix))]
    rows = [*map(Swatch, labels), Phrase("(spurious)", "（误报）")]
    columns = [*map(Swatch, labels), Phrase("(missed)", "（漏报）")]
    return heat_map(Phrase("Confusion matrix", "混淆矩阵"), rows, columns, cells)


def transition_map(tags: list[str], scores: np.ndarray) -> Markup:
    largest = float(np.abs(scores[np.isfinite(scores)]).max(initial=0)) or 1.0
    cells = [
        [
            Cell(score / largest, tooltip=f"{source} → {target}: {score:+.2f}")
            if math.isfinite(score)
            else Cell(None)
            for target, score in zip(tags, row, strict=True)
        ]
        for source, row in zip(tags, scores.tolist(), strict=True)
    ]
    return heat_map(Phrase("Transition scores", "转移分数"), tags, tags, cells)
