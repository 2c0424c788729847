"""Lays out line charts, which the template draws as SVG."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 440, 230
LEFT, RIGHT, TOP, BOTTOM = 52, 424, 12, 190

Point = tuple[float, float]


@dataclass(frozen=True)
class Line:
    name: str
    stretches: list[list[tuple[float, float, str]]]
    """The segments of the line, which are drawn apart. A point is x, y and its value as text."""


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    """The unit of the x axis."""
    lines: list[Line]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    dotted: bool


def chart(
    title: str,
    unit: str,
    series: Mapping[str, Sequence[Sequence[Point]]],
    from_zero: bool = False,
    x_step: float = 1,
) -> Chart | None:
    """Lay out a chart. A series is a list of segments. `x_step` is the finest step of the ticks."""
    points = [point for stretches in series.values() for stretch in stretches for point in stretch]
    if not points:
        return None
    xs = _ticks([x for x, _ in points], min_step=x_step)
    ys = _ticks([y for _, y in points] + [0] * from_zero, min_step=0.01)

    def placed(value: float, ticks: list[float], start: int, end: int) -> float:
        return round(start + (end - start) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    def place(x: float, y: float) -> tuple[float, float, str]:
        return placed(x, xs, LEFT, RIGHT), placed(y, ys, BOTTOM, TOP), _text(y)

    lines = [
        Line(name, [[place(*point) for point in stretch] for stretch in stretches])
        for name, stretches in series.items()
        if any(stretches)
    ]
    x_ticks = [(placed(x, xs, LEFT, RIGHT), _text(x)) for x in xs]
    y_ticks = [(placed(y, ys, BOTTOM, TOP), _text(y)) for y in ys]
    return Chart(title, unit, lines, x_ticks, y_ticks, dotted=len(points) <= 40)


def _ticks(values: Sequence[float], min_step: float) -> list[float]:
    """Return round numbers that enclose the values."""
    low, high = min(values), max(values)
    wanted = max((high - low) / 5, min_step)
    power = 10 ** math.floor(math.log10(wanted))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= wanted)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _text(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")
