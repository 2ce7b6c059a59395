"""What each figure of an evaluation plots."""

import math
from typing import Any

import numpy as np
from markupsafe import Markup

from ..pages.charts import Axis, Cell, Series, heat_map, line_chart

History = list[dict[str, float]]

_PERCENTS = [0.0, 20.0, 40.0, 60.0, 80.0, 100.0]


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
        _learning_curve("Training", history, "step", "train_loss"),
        _learning_curve("Dev", history, "step", "dev_loss"),
    ]
    title = "Negative log-likelihood a token"
    losses = _y_values(series)
    axis = Axis.logarithmic if min(losses, default=0) > 0 else Axis.covering
    return line_chart("Loss", series, _x_axis("Step", series), axis(title, losses))


def dev_f_curves(histories: dict[str, History], *, x: str, x_title: str) -> Markup:
    series = [_learning_curve(name, rows, x, "dev_f", 100) for name, rows in histories.items()]
    y_axis = Axis.covering("F1 (%)", _y_values(series))
    return line_chart("Dev F1", series, _x_axis(x_title, series), y_axis)


def reliability_curve(confidence: dict[str, Any]) -> Markup:
    bins = [(100 * row["confidence"], 100 * row["p"]) for row in confidence["reliability"]]
    ideal = Series("Perfect calibration", [(0, 0), (100, 100)], dots=False, dashed=True)
    x_axis, y_axis = Axis("Confidence (%)", _PERCENTS), Axis("Precision (%)", _PERCENTS)
    return line_chart("Reliability", [Series("This model", bins), ideal], x_axis, y_axis)


def precision_recall_curve(confidence: dict[str, Any]) -> Markup:
    points = [(100 * row["r"], 100 * row["p"]) for row in confidence["curve"]]
    series = [Series("As the threshold falls", points, dots=len(points) == 1)]
    if chosen := confidence["at_wanted_precision"]:
        name = f"Threshold {chosen['threshold']}"
        series.append(Series(name, [(100 * chosen["r"], 100 * chosen["p"])]))
    y_axis = Axis.covering("Precision (%)", [*_y_values(series), 90, 100])
    return line_chart("Precision and recall", series, Axis("Recall (%)", _PERCENTS), y_axis)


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
    rows, columns = [*labels, "(spurious)"], [*labels, "(missed)"]
    return heat_map("Confusion matrix", rows, columns, cells, cell_size=40)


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
    cell_size = min(26, max(12, 900 // len(tags)))
    return heat_map("Transition scores", tags, tags, cells, cell_size=cell_size)
