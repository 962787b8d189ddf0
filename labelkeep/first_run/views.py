"""The set-up page. It asks only for what `labelkeep configure` has not set already."""

import contextlib

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from labelkeep.embedded_sandbox import embedded_sandbox
from labelkeep.first_run import link
from labelkeep.first_run.forms import AdminForm, SiteSettingsForm, SourceForm
from labels.models import Provider, SiteSettings
from labels.providers.connection import check_connection, check_paths
from labels.purchase.provider_changes import save_provider
from packages_app.models import Sender
from packages_app.packages.forms.address import SenderAddressForm
from packages_app.packages.senders import save_sender, sender_warnings


@login_not_required
@never_cache
def set_up(request: HttpRequest, token: str) -> HttpResponse:
    if not link.is_valid(token):
        return redirect("sign-in")

    data = request.POST if request.method == "POST" else None
    stored_sender, stored_providers = Sender.objects.first(), list(Provider.objects.in_use())
    account = AdminForm(data)
    sender = None if stored_sender else SenderAddressForm(data)
    source = None if stored_providers else SourceForm(data, prefix="labels")
    site = SiteSettingsForm(data, initial=model_to_dict(SiteSettings.stored()) if stored_sender else None)
    forms = [form for form in (account, sender, site, source) if form is not None]

    if not all(form.is_valid() for form in forms):
        context = {
            "account": account,
            "sender": sender,
            "site_settings": site,
            "source": source,
            "stored_sender": stored_sender,
            "stored_providers": stored_providers,
            "sandbox_available": embedded_sandbox.is_available,
        }
        return render(request, "site/set_up.html", context)

    with transaction.atomic():
        if not link.consume(token):
            return redirect("sign-in")
        admin = account.save()
        saved_sender = stored_sender if sender is None else save_sender(sender.raw_address)
        site.save()
        provider = source.provider if source is not None else None
        if provider:
            _offer_contact_email(provider, saved_sender.address.email if saved_sender else "")
            save_provider(provider)
    login(request, admin)
    _report_set_up_result(request, provider)
    for warning in sender_warnings(Sender.objects.all(), Provider.objects.all()):
        messages.warning(request, warning)
    return redirect("packages:register")


def _offer_contact_email(provider: Provider, email: str) -> None:
    """For an adapter with a `contact_email` setting, which this page does not ask for. Others drop the value."""
    with contextlib.suppress(ValidationError):
        settings = provider.adapter_settings | {"contact_email": email}
        provider.adapter_settings = provider.adapter.settings_model.clean(settings)


def _report_set_up_result(request: HttpRequest, provider: Provider | None) -> None:
    works, problem = check_connection(provider) if provider else (True, "")
    if provider and works and (problem := check_paths(provider)):
        text = _("Labelkeep is set up, but could not confirm the label system’s URL (%s). Check it under Settings.")
        messages.warning(request, text % problem.rstrip("."))
    elif works:
        messages.success(request, _("Labelkeep is set up. Register your first package."))
        if provider and provider.adapter.is_test_key(provider.api_key):
            messages.warning(request, _("That is a test key: its labels are marked as tests, and are not postage."))
    else:
        text = _("Labelkeep is set up, but the label system did not answer as it should (%s). Check it under Settings.")
        messages.warning(request, text % problem.rstrip("."))
