"""What reading a file gives."""

from dataclasses import dataclass, field

from labels.items import Item


@dataclass(slots=True)
class Order:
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

    def flag(self, name: str, problem: str, typed: str = "") -> None:
        """Record a field's first problem, and the cell that could not be read."""
        if name not in self.problems:
            self.problems[name] = problem
            if typed:
                self.typed[name] = typed


@dataclass(frozen=True, slots=True)
class LeftOut:
    row: int
    reference: str
    reason: str


@dataclass(slots=True)
class Orders:
    orders: list[Order] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    needs_weight_unit: bool = False
