"""Whether chance explains a move. A surprise of x is exceeded by under one healthy file in e^x."""

import math

TO_WARN = 5
TO_STOP = 8


def surprise(hits: float, trials: int, usual_share: float, history: int) -> float:
    """Of as many as `hits`. The usual share comes from `history` trials, and is an estimate too."""
    least = 1 / (history + 2)
    usual, share = min(max(usual_share, least), 1 - least), hits / (trials or 1)
    if share <= usual:
        return 0
    divergence = _log_ratio(share, usual) + _log_ratio(1 - share, 1 - usual)
    return divergence * effective_size(trials, history)


def count_surprise(rows: int, usual: float) -> float:
    """Of a number of rows, taken as a Poisson count beside another."""
    return (_log_ratio(rows, max(usual, 1)) - rows + max(usual, 1)) / 2


def gap_surprise(gap: float, size: int, other_size: int) -> float:
    """Of the widest gap between two samples' distribution functions (Kolmogorov and Smirnov)."""
    return 2 * gap**2 * effective_size(size, other_size)


def effective_size(size: int, other_size: int) -> float:
    return size * other_size / (size + other_size or 1)


def _log_ratio(seen: float, expected: float) -> float:
    return seen * math.log(seen / expected) if seen > 0 else 0
