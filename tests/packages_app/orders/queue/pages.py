import html
import re
from collections import defaultdict


def form_of(response):
    """The hidden fields that a browser would send from the list."""
    fields = defaultdict(list)
    for name, value in re.findall(r'<input\s+type="hidden"\s+name="(\w+)"\s+value="([^"]*)"', response.text):
        fields[name].append(html.unescape(value))
    return dict(fields)


def listed(client, **query):
    return [row.order.reference for row in client.get("/orders/", query).context["rows"]]


def said(response):
    return " ".join(map(str, response.context["messages"]))


def act(client, action, *orders, **values):
    form = form_of(client.get("/orders/", {"status": "all"})) | {"order": [order.pk for order in orders]}
    response = client.post(f"/orders/selected/{action}/", form | values, follow=True)
    for order in orders:
        order.refresh_from_db()
    return response
