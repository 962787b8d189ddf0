"""Bar charts, as the numbers that `site/_chart.html` draws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 240, 60
AXIS_MARKS = 4
MAX_BAR_STEP = WIDTH / AXIS_MARKS


@dataclass(frozen=True)
class Chart:
    title: str
    tone: str
    headline: str
    peak: str
    axis: list[str]
    bars: list[tuple[str, str]]  # An SVG path, and its time and value in words.


def bar_chart(
    title: str,
    tone: str,
    headline: str,
    times: Sequence[str],
    values: Sequence[int],
    format_value: Callable[[int], str],
) -> Chart:
    peak, step = max(values), min(MAX_BAR_STEP, WIDTH / len(values))
    bars = [
        (_bar(index, step, value / peak), f"{time}: {format_value(value)}")
        for index, (time, value) in enumerate(zip(times, values, strict=True))
        if value
    ]
    marks = min(AXIS_MARKS, len(times))
    axis = [times[mark * len(times) // marks] for mark in range(marks)]
    return Chart(title, tone, headline, format_value(peak) if peak else "", axis, bars)


def _bar(index: int, step: float, share: float) -> str:
    return f"M{(index + 0.1) * step:.4g} {HEIGHT}v-{max(2, round(share * HEIGHT))}h{0.8 * step:.4g}V{HEIGHT}z"
