"""Each run against a baseline: the difference in F1, its paired interval and a verdict."""

from typing import NamedTuple

from ..pages.charts import Bar
from ..pages.tables import MISSING, TextTable
from ..pages.words import Phrase, joined, say
from ..scoring.resampling import Difference, Verdict, paired_difference
from .runs import Run

_VERDICTS = {
    Verdict.BETTER: ("{0} is better than {1}.", "{0} 优于 {1}。"),
    Verdict.WORSE: ("{0} is worse than {1}.", "{0} 不如 {1}。"),
    Verdict.UNCLEAR: ("No clear difference between {0} and {1}.", "{0} 与 {1} 没有明确差异。"),
    Verdict.TOO_FEW: (
        "Too few texts differ to tell {0} from {1}.",
        "结果不同的文本太少，无法区分 {0} 与 {1}。",
    ),
    Verdict.SAME: (
        "{0} and {1} score the same on every text.",
        "{0} 与 {1} 在每条文本上得分相同。",
    ),
}


def _points(fraction: float) -> str:
    return f"{100 * fraction:+.2f}"


class Contrast(NamedTuple):
    run: Run
    baseline: Run
    difference: Difference

    @property
    def verdict(self) -> Phrase:
        return say(*_VERDICTS[self.difference.verdict], self.run.name, self.baseline.name)

    @property
    def interval(self) -> str:
        bounds = self.difference.interval
        return joined([*map(_points, bounds)], " to ", " 至 ") if bounds else MISSING

    @property
    def evidence(self) -> Phrase:
        value, bounds, differing = self.difference
        parts = [say("F1 {} points", "F1 相差 {} 个百分点", _points(value))]
        if bounds:
            parts.append(say("95% paired interval {}", "95% 配对区间 {}", self.interval))
        parts.append(
            say(
                "{:,} of {:,} texts differ.",
                "{1:,} 条文本中有 {0:,} 条不同。",
                differing,
                self.run.texts,
            )
        )
        return joined(parts, "; ", "；")

    def bar(self) -> Bar:
        value, bounds, _ = self.difference
        name = f"{self.run.name} − {self.baseline.name}"
        in_points = [100 * end for end in bounds or ()]
        return Bar(name, 100 * value, _points(value), in_points, self.difference.verdict)


def contrasts_of(runs: list[Run]) -> list[Contrast]:
    """A run's baseline is the first one that was scored on the same data."""
    counted = [(run, run.counts_per_text) for run in runs if run.counts_per_text is not None]
    contrasts = []
    for index, (run, counts) in enumerate(counted):
        for baseline, baseline_counts in counted[:index]:
            if run.has_data_of(baseline):
                contrasts.append(
                    Contrast(run, baseline, paired_difference(baseline_counts, counts))
                )
                break
    return contrasts


def contrast_table(contrasts: list[Contrast]) -> TextTable:
    return TextTable(
        ["Run", "Baseline", "F1 difference", "95% paired interval", "Verdict"],
        [
            [x.run.name, x.baseline.name, _points(x.difference.value), x.interval, x.verdict]
            for x in contrasts
        ],
    )
