import re

from packages_app.models import ApiToken

ADD = "/admin/packages_app/apitoken/add/"


def fill_in(client, name):
    return {
        "name": name,
        "csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get(ADD).text)[1],
    }


def test_reloading_the_new_token_page_makes_no_second_token(admin_client):
    form = fill_in(admin_client, "shop")
    secret = admin_client.post(ADD, form).context["secret"]

    again = admin_client.post(ADD, form, follow=True)

    assert "already made" in again.text
    assert secret not in again.text
    assert ApiToken.objects.get() == ApiToken.find(secret)

    admin_client.post(ADD, fill_in(admin_client, "shop"))
    assert ApiToken.objects.count() == 2
