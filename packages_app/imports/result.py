"""The orders that were read from a file, and those that were skipped."""

from dataclasses import dataclass, field

from labels.items import Item


@dataclass(slots=True)
class ImportedOrder:
    row: int
    reference: str = ""
    recipient: dict[str, str] = field(default_factory=dict)
    weight_g: int | None = None
    length_mm: int | None = None
    width_mm: int | None = None
    height_mm: int | None = None
    shipping_method: str = ""
    service: str = ""
    items: list[Item] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)
    typed: dict[str, str] = field(default_factory=dict)

    def add_problem(self, name: str, problem: str, typed: str = "") -> None:
        """Record a field's first problem, and the cell that could not be read."""
        if name not in self.problems:
            self.problems[name] = problem
            if typed:
                self.typed[name] = typed


@dataclass(frozen=True, slots=True)
class SkippedOrder:
    row: int
    reference: str
    reason: str


@dataclass(slots=True)
class ImportResult:
    orders: list[ImportedOrder] = field(default_factory=list)
    skipped: list[SkippedOrder] = field(default_factory=list)
    needs_weight_unit: bool = False
