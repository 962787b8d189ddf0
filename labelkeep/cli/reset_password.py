"""`labelkeep reset-password`."""

import click
from django.contrib.auth.password_validation import validate_password

from labelkeep.access import throttle
from labelkeep.access.models import Person


def prompt_for_new_password(name: str) -> None:
    person = Person.objects.filter(username=name).first()
    if person is None:
        admins = ", ".join(Person.objects.filter(is_superuser=True, is_active=True).values_list("username", flat=True))
        hint = f"the admins are: {admins}" if admins else "this site has no admin, so check LABELKEEP_DATA_DIR"
        raise click.ClickException(f"Nobody is called {name!r}; {hint}.")
    if not person.is_active:
        raise click.ClickException(f"The account {name} is switched off; an admin can switch it on under People.")
    password = click.prompt("New password", hide_input=True, confirmation_prompt="The same again")
    validate_password(password, person)
    person.set_password(password)
    person.save(update_fields=["password"])
    throttle.unblock(name)
    click.echo(f"{name} can sign in with the new password, and is signed out everywhere.")
