"""What `medner evaluate` prints."""

from typing import Any

from ..pages.tables import interval, label_table, percent
from .cases import weakest_labels


def summary(metrics: dict[str, Any]) -> str:
    lines = [label_table(metrics).plain(), ""]
    if bounds := metrics["ents_f_interval"]:
        lines.append(f"95% interval of F1: {interval(bounds)}")
    if flat := metrics["flat"]:
        lines.append(f"F1 on the flat entities alone: {percent(flat['f'])}")
    if mentions := metrics["mentions"]:
        lines.append(f"Recall on mentions unseen in training: {percent(mentions['unseen']['r'])}")
    if confidence := metrics["confidence"]:
        wanted = f"a precision of {percent(confidence['wanted_precision'])}"
        chosen = confidence["at_wanted_precision"]
        lines.append(
            f"Threshold for {wanted}: {chosen['threshold']} (recall {percent(chosen['r'])})"
            if chosen
            else f"No threshold reaches {wanted}."
        )
    lines.append(f"Characters a second: {metrics['characters_per_second']:,.0f}")
    if lead := weakest_labels(metrics):
        lines.append(lead)
    return "\n".join([*lines, *metrics["warnings"]])
