"""How a source or a sink reports a figure, without knowing Prometheus."""

from collections.abc import Callable

# A metric's name without its prefix, an amount, and its labels. NaN ends the series.
Meter = Callable[[str, float, tuple[str, ...]], None]


def unmetered(name: str, amount: float, labels: tuple[str, ...]) -> None:
    """Reports to nobody."""
