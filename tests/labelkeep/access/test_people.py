import pytest
from django.test import Client

from labelkeep.access.models import Person

PASSWORD = "tape and string"


def save(client, person=None, **fields):
    form = {"role": "operator", "is_active": "on", "new_password": ""} | fields
    return client.post(f"/admin/access/person/{f'{person.pk}/change' if person else 'add'}/", form)


@pytest.mark.parametrize(("role", "status"), [("operator", 403), ("admin", 200)])
def test_a_new_person_signs_in_with_the_rights_of_their_role_until_switched_off(admin_client, role, status):
    save(admin_client, username="ana", role=role, new_password=PASSWORD)
    ana = Client()
    assert ana.login(username="ana", password=PASSWORD)
    assert ana.get("/admin/labels/provider/", follow=True).status_code == status

    save(admin_client, Person.objects.get(username="ana"), role=role, is_active="")

    assert ana.get("/packages/").status_code == 302
    assert Person.objects.get(username="ana").check_password(PASSWORD)


@pytest.mark.parametrize(
    ("name", "password", "words"), [("ADMIN", PASSWORD, "already has"), ("ana", "", "required"), ("ana", "1", "short")]
)
def test_a_taken_name_or_a_poor_password_is_refused(admin_client, name, password, words):
    assert words in save(admin_client, username=name, new_password=password).text
    assert Person.objects.count() == 1


def test_the_last_admin_stays_one(admin_client, admin_user):
    Person.objects.create(username="left", role="admin", is_active=False)
    assert "only admin" in save(admin_client, admin_user).text
    assert "only admin" in save(admin_client, admin_user, role="admin", is_active="").text
    assert admin_client.post(f"/admin/access/person/{admin_user.pk}/delete/", {"post": "yes"}).status_code == 403

    Person.objects.create(username="other", role="admin")
    save(admin_client, admin_user)

    assert Person.objects.get(pk=admin_user.pk).role == "operator"


def test_an_admin_who_sets_their_own_password_stays_signed_in(admin_client, admin_user):
    save(admin_client, admin_user, role="admin", new_password=PASSWORD)

    assert admin_client.get("/admin/").status_code == 200
    assert Person.objects.get().check_password(PASSWORD)


@pytest.mark.parametrize("through_the_admin", [True, False])
def test_switching_an_account_off_and_on_does_not_revive_its_sessions(admin_client, through_the_admin):
    person, ana = Person.objects.create(username="ana"), Client()
    ana.force_login(person)
    save(admin_client, person)
    assert ana.get("/packages/").status_code == 200

    if through_the_admin:
        save(admin_client, person, is_active="")
    else:
        Person.objects.filter(pk=person.pk).update(is_active=False)
    save(admin_client, person)

    assert Person.objects.get(pk=person.pk).is_active
    assert ana.get("/packages/").status_code == 302
    assert admin_client.get("/admin/").status_code == 200
