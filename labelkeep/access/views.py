"""Signing in, and changing one's own password."""

from typing import Any

from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from labelkeep.access import throttle
from labelkeep.first_run import link


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        if self.request and not self.errors and not throttle.allow(self.request, self.cleaned_data["username"]):
            text = _("Too many wrong passwords. Try again in %(minutes)d minutes, or ask an admin for a new one.")
            raise ValidationError(text, code="throttled", params={"minutes": throttle.WINDOW.seconds // 60})
        return super().clean()


class SignIn(LoginView):
    template_name = "site/sign_in.html"
    form_class = SignInForm
    redirect_authenticated_user = True

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        has_passwords = User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()
        return super().get_context_data(**kwargs, needs_set_up=link.is_needed(), has_passwords=has_passwords)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        throttle.record_success(self.request, response, form.cleaned_data["username"])
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        status = 429 if form.has_error(NON_FIELD_ERRORS, "throttled") else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


class NewPasswordForm(PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = _("At least 8 characters, and not a common one.")
        self.fields["new_password2"].label = _("New password again")
        self.fields["new_password2"].help_text = ""


class ChangePassword(SuccessMessageMixin, PasswordChangeView):
    template_name = "site/password.html"
    form_class = NewPasswordForm
    success_url = "/"
    success_message = _("Your password is changed, and you are signed out everywhere else.")
