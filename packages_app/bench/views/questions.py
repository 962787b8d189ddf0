"""The banner that asks whether labels printed."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from packages_app.bench.questions import answer_question
from packages_app.bench.views.printers import referring_page
from packages_app.common.fields import whole_number
from packages_app.validation import clean_text


@require_http_methods(["GET", "HEAD", "POST"])
def did_it_print(request: HttpRequest) -> HttpResponse:
    if (given := request.POST.get("printed")) in ("yes", "no"):
        person, last_id = clean_text(request.POST.get("asked_of", "")), whole_number(request.POST.get("last", "")) or 0
        answer_question(person, last_id, request.user.get_username(), did_print=given == "yes")
    if "HX-Request" in request.headers:
        return render(request, "bench/_print_questions.html")
    return redirect(referring_page(request) or "/")
