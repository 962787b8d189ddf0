"""The admin's list of accounts: a name, a role and a password."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import password_validation, update_session_auth_hash
from django.contrib.auth.forms import UsernameField
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labelkeep.access import sessions, throttle
from labelkeep.access.models import Person


class PersonForm(forms.ModelForm):
    role = forms.ChoiceField(
        label=gettext_lazy("Role"),
        choices=Person.Role.choices,
        widget=forms.RadioSelect,
        help_text=gettext_lazy("Operators register, print and void. Admins also see Status and Settings."),
    )
    new_password = forms.CharField(
        label=gettext_lazy("Password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"}),
        help_text=gettext_lazy("At least 8 characters, and not a common one."),
    )

    class Meta:
        model = Person
        fields = ["username", "is_active"]
        field_classes = {"username": UsernameField}
        labels = {"is_active": gettext_lazy("Can sign in")}
        help_texts = {
            "username": gettext_lazy(
                "Letters, digits and @ . + - _. It cannot be changed, since the activity is kept under it."
            ),
            "is_active": gettext_lazy("Uncheck it when they leave. That signs them out everywhere."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = self.instance.role
        if self.instance.pk:
            self.fields["new_password"].required = False
            self.fields["new_password"].help_text = _(
                "Leave it empty to keep it. A new one also lifts a sign-in block."
            )

    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        if Person.objects.filter(username__iexact=name).exists():
            raise ValidationError(_("Someone already has this name."))
        return name

    def clean_new_password(self) -> str:
        if password := self.cleaned_data["new_password"]:
            name = self.cleaned_data.get("username", self.instance.username)
            password_validation.validate_password(password, Person(username=name))
        return password

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("role") != Person.Role.ADMIN or not self.cleaned_data.get("is_active"):
            # Locked, or two admins could each remove the other at the same moment.
            admins = Person.objects.filter(is_superuser=True, is_active=True).order_by("pk").select_for_update()
            if list(admins) == [self.instance]:
                raise ValidationError(_("This is the only admin. Make someone else an admin first."))
        return self.cleaned_data


class PersonAdmin(admin.ModelAdmin):
    form = PersonForm
    fields = ["username", "role", "new_password", "is_active"]
    list_display = ["username", "role_name", "can_sign_in", "last_login"]
    search_fields = ["username"]
    ordering = ["-is_active", "username"]

    @admin.display(description=gettext_lazy("role"), ordering="is_superuser")
    def role_name(self, person: Person) -> str:
        return str(person.role.label)

    @admin.display(description=gettext_lazy("can sign in"), boolean=True, ordering="is_active")
    def can_sign_in(self, person: Person) -> bool:
        return person.is_active

    def get_readonly_fields(self, request: HttpRequest, obj: Person | None = None) -> list[str]:
        return ["username"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: Person | None = None) -> bool:
        """A name that was given out again would inherit another person's activity."""
        return False

    def save_model(self, request: HttpRequest, obj: Person, form: PersonForm, change: bool) -> None:
        obj.role = form.cleaned_data["role"]
        if password := form.cleaned_data["new_password"]:
            obj.set_password(password)
            throttle.unblock(obj.username)
            if obj.pk == request.user.pk:
                update_session_auth_hash(request, obj)
        obj.save()
        if change and "is_active" in form.changed_data:  # Also when switching on, so that no earlier session works.
            sessions.end_all(obj)
