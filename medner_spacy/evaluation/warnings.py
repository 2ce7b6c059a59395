"""What a reader must know to trust a run's scores, in the terminal and in every file."""

from typing import Any

from ..pages.words import Phrase, joined, say


def warnings_of(metrics: dict[str, Any]) -> list[Phrase]:
    counts, warnings = metrics["counts_per_type"], []
    if foreign := [label for label, count in counts.items() if not count["gold"]]:
        warnings.append(
            say(
                "The gold has no {}, so those predictions count as wrong. "
                "If it has them under other names, rename its labels with `medner convert`.",
                "测试集没有标注 {}，这些预测都被算作错误。"
                "如果只是类型名称不同，请用 medner convert 改名。",
                joined(foreign),
            )
        )
    if absent := [label for label, count in counts.items() if not count["predicted"]]:
        warnings.append(
            say(
                "The model predicted no {}, which the gold has.",
                "测试集标注了 {}，但模型一次也没有预测出来。",
                joined(absent),
            )
        )
    if unjudged := metrics.get("unjudged_per_type"):
        warnings.append(
            say(
                "Predictions left out, as the gold does not mark their label or stretch: {}.",
                "测试集未标注相应的类型或片段，以下预测不计分：{}。",
                joined([f"{label} {count:,}" for label, count in unjudged.items()]),
            )
        )
    if unannotated := metrics["unannotated_texts"]:
        warnings.append(
            say(
                "Texts left out for having no annotation: {:,}.",
                "有 {:,} 条文本没有标注，未参与评分。",
                unannotated,
            )
        )
    return warnings
