"""The paper sizes that labels can be printed on."""

from django.utils.translation import gettext_lazy

PAPERS = {
    "4x6": gettext_lazy("4 × 6 in labels"),
    "100x150": gettext_lazy("100 × 150 mm labels"),
    "a6": gettext_lazy("A6 labels"),
    "a4": gettext_lazy("A4, 4 to a sheet"),
    "letter": gettext_lazy("Letter, 4 to a sheet"),
    "a4-2": gettext_lazy("A4, 2 to a sheet"),
    "letter-2": gettext_lazy("Letter, 2 to a sheet"),
}
_LABELS_PER_SHEET = {"a4": 4, "letter": 4, "a4-2": 2, "letter-2": 2}


def labels_per_sheet(paper: str) -> int:
    return _LABELS_PER_SHEET.get(paper, 1)
