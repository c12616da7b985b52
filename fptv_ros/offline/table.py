"""What evaluations and benchmarks give."""

from collections.abc import Sequence
from typing import NamedTuple


class Table(NamedTuple):
    """Figures to print."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
