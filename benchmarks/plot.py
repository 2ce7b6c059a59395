"""F1 against speed, as an SVG."""

import math
from collections.abc import Sequence

WIDTH, HEIGHT = 640, 360
LEFT, RIGHT, TOP, BOTTOM = 60, 600, 20, 305


def scatter_svg(points: Sequence[tuple[str, float, float]]) -> str:
    """Each point has a name, characters a second and F1. The first is ours."""
    _, rates, scores = zip(*points, strict=True)
    slowest, fastest = math.floor(math.log10(min(rates))), math.ceil(math.log10(max(rates)))
    lowest, highest = math.floor(min(scores) - 0.2), math.ceil(max(scores) + 0.2)

    def x(rate: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (math.log10(rate) - slowest) / (fastest - slowest))

    def y(f1: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (f1 - lowest) / (highest - lowest))

    def text(across: float, down: float, words: str, anchor: str = "middle") -> str:
        return f'<text x="{across}" y="{down}" text-anchor="{anchor}">{words}</text>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for rate in (10**power for power in range(slowest, fastest + 1)):
        parts.append(f'<path d="M{x(rate)} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        parts.append(text(x(rate), BOTTOM + 20, f"{rate:,}"))
    for f1 in range(lowest, highest + 1):
        parts.append(f'<path d="M{LEFT} {y(f1)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, y(f1) + 4, str(f1), "end"))
    for i, (name, speed, score) in enumerate(points):
        colour = "#777" if i else "#0b66c3"
        parts.append(f'<circle cx="{x(speed)}" cy="{y(score)}" r="6" fill="{colour}"/>')
        parts.append(text(x(speed), y(score) - 12, name))
    parts.append(text((LEFT + RIGHT) / 2, HEIGHT - 10, "Characters a second on one thread"))
    parts.append(text(16, (TOP + BOTTOM) / 2, "F1"))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#222">\n' + "\n".join(parts) + "\n</svg>\n"
    )
