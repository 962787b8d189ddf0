"""The rule pages. Everyone may read the rules. Only admins change them, since a rule spends money on every order."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from packages_app.models import Rule
from packages_app.models.rule import Conditions
from packages_app.orders.refreshing import EVERY_ORDER, refresh_where
from packages_app.orders.rules.effects import effects_of_deleting, effects_of_saving
from packages_app.orders.rules.forms import RuleForm
from packages_app.orders.rules.sentences import sentence
from packages_app.orders.rules.starters import starters
from packages_app.packages.locking import lock_references


@require_GET
def rule_list(request: HttpRequest) -> HttpResponse:
    rules = list(Rule.objects.select_related("provider", "box", "sender"))
    names = {rule.name for rule in rules}
    context = {
        "rules": [
            (rule, sentence(rule), above, below)
            for rule, above, below in zip(rules, [None, *rules], [*rules[1:], None], strict=False)
        ],
        "starters": {key: rule for key, rule in starters().items() if rule.name not in names},
    }
    return render(request, "orders/rules/list.html", context)


@require_http_methods(["GET", "POST"])
def edit_rule(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    _require_admin(request)
    rule = _new_rule(request) if pk is None else get_object_or_404(Rule, pk=pk)
    form = RuleForm(request.POST if request.method == "POST" else None, rule=rule)
    is_live_preview = "HX-Request" in request.headers
    if "save" in request.POST and not is_live_preview:
        with transaction.atomic():
            lock_references(exclusive=True)  # The name is checked and taken in one step.
            if form.is_valid():
                messages.success(request, _("The rule “%(name)s” is saved.") % {"name": form.save().name})
                return redirect("orders:rules")
    context: dict[str, object] = {"form": form, "rule": rule}
    if form.is_bound and form.is_complete:
        context |= {"sentence": sentence(rule), "effects": effects_of_saving(rule)}
    return render(request, "orders/rules/_preview.html" if is_live_preview else "orders/rules/edit.html", context)


@require_POST
@transaction.atomic
def move_rule(request: HttpRequest, pk: int) -> HttpResponse:
    """The form names the neighbor to swap with, so that sending it twice moves the rule once."""
    _require_admin(request)
    lock_references(exclusive=True)
    rules = list(Rule.objects.all())
    index = rules.index(get_object_or_404(Rule, pk=pk))
    direction, other = ("up", index - 1) if "up" in request.POST else ("down", index + 1)
    if 0 <= other < len(rules) and request.POST.get(direction) == str(rules[other].pk):
        rules[index], rules[other] = rules[other], rules[index]
        for position, rule in enumerate(rules, 1):
            rule.position = position
        Rule.objects.bulk_update(rules, ["position"])
        refresh_where(EVERY_ORDER)
    return redirect(f"{reverse('orders:rules')}#rule-{pk}")


@require_POST
@transaction.atomic
def switch_rule(request: HttpRequest, pk: int) -> HttpResponse:
    _require_admin(request)
    lock_references(exclusive=True)
    rule = get_object_or_404(Rule, pk=pk)
    rule.is_active = "on" in request.POST
    rule.save(update_fields=["is_active"])
    return redirect(f"{reverse('orders:rules')}#rule-{pk}")


@require_http_methods(["GET", "POST"])
def delete_rule(request: HttpRequest, pk: int) -> HttpResponse:
    _require_admin(request)
    if request.method == "POST":
        with transaction.atomic():
            lock_references(exclusive=True)
            if Rule.objects.filter(pk=pk).delete()[0]:
                messages.success(request, _("The rule is deleted."))
        return redirect("orders:rules")
    rule = get_object_or_404(Rule, pk=pk)
    context = {"rule": rule, "sentence": sentence(rule), "effects": effects_of_deleting(rule)}
    return render(request, "orders/rules/delete.html", context)


def _require_admin(request: HttpRequest) -> None:
    if not request.user.is_staff:
        raise PermissionDenied


def _new_rule(request: HttpRequest) -> Rule:
    key = request.GET.get("starter")
    rule = (starters().get(key) if key else None) or Rule(conditions=Conditions())
    rule.position = (Rule.objects.aggregate(last=Max("position"))["last"] or 0) + 1
    return rule
