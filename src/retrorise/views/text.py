"""Scores and tables as plain text."""

from collections.abc import Sequence


def score_text(score: float, like: float | None = None) -> str:
    """`like` is a score whose number of decimals this one should share."""
    return f"{score:,.{1 if abs(score if like is None else like) >= 10 else 3}f}"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["   ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
