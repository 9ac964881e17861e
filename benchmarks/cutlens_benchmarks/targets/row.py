"""The rows of the tables that the benchmarks print."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def __str__(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = " ".join(f"{sign} {at:g}{self.unit}" for sign, at in bounds if at is not None)
        result = f"{self.value:.{1 if self.value >= 10 else 2}f}{self.unit}"
        return f"| {self.measure} | {result} | {target} | {'' if self.met else 'missed'} |"


@dataclass(frozen=True)
class Line:
    """A row of a table that has headings of its own."""

    cells: tuple[str, ...]
    met: bool = True

    def __str__(self) -> str:
        return f"| {' | '.join(self.cells)} |"
