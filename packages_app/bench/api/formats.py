"""The paper or printer that a caller wants its labels for."""

from typing import Annotated, Any

from django.http import HttpResponse
from ninja.params import models as params

from labels.documents import ZPL_DPIS, to_zpl
from labels.papers import PAPERS, labels_per_sheet
from packages_app.api.schemas import PDF_RESPONSE, Error
from packages_app.bench import papers
from packages_app.validation import Invalid

MAX_ZPL_LABELS = 1_000  # Each is drawn as a picture.
ZPL = {200: {"description": "The ZPL", "content": {"text/plain": {"schema": {"type": "string"}}}}}

Paper = Annotated[
    str, params.Query("4x6", description="4x6, 100x150 or a6; a4 or letter, 4 to a sheet; a4-2 or letter-2.")
]
Start = Annotated[int, params.Query(1, ge=1, description="The first free place on a sheet.")]
Dpi = Annotated[int, params.Query(203, description="203 or 300.")]
Slips = Annotated[bool, params.Query(False, description="A packing slip after each label whose package has items.")]


def pdf_call(summary: str, operation_id: str, *errors: int) -> dict[str, Any]:
    response = {200: None, frozenset({401, 404, *errors}): Error}
    return {
        "summary": summary,
        "operation_id": operation_id,
        "response": response,
        "openapi_extra": {"responses": PDF_RESPONSE},
    }


def zpl_call(summary: str, operation_id: str) -> dict[str, Any]:
    return pdf_call(summary, operation_id, 409, 410, 422) | {"openapi_extra": {"responses": ZPL}}


def check(paper: str, *, start: int = 1, dpi: int | None = None) -> None:
    """Refuse options that do not go together, before anything is drawn."""
    if paper not in PAPERS:
        raise Invalid({"paper": f"Use one of {', '.join(PAPERS)}."})
    places = labels_per_sheet(paper)
    if start > places:
        raise Invalid({"start": f"The last place on this paper is {places}."})
    if dpi is not None and dpi not in ZPL_DPIS:
        raise Invalid({"dpi": "Use 203 or 300."})
    if dpi is not None and places > 1:
        raise Invalid({"paper": "ZPL is for single labels, not for sheets."})


def zpl_response(pdf: bytes, name: str, paper: str, dpi: int) -> HttpResponse:
    return papers.file_response(to_zpl(pdf, dpi, paper), name, "text/plain; charset=utf-8")
