"""An operator's steps on the batch pages."""

import re

import pypdfium2
from django.urls import reverse

from tests.packages_app.orders.queue.pages import form_of

ABROAD = "Order,Name,Address,City,State,Zip,Country,Phone,Item name,Quantity,Item price,Package weight,HS code"
HEADER = "Order,Name,Address,City,State,Zip,SKU,Quantity,Weight"


def line(number, *, postcode="04101", sku="MUG", quantity=1, weight="500 g"):
    return f"SO-{number},Ada Number{number},{number} Harbor Lane,Portland,ME,{postcode},{sku},{quantity},{weight}"


def paste(client, *lines, header=HEADER, **answers):
    """Confirms the columns if it is asked to, and returns the preview's address."""
    url = client.post("/batches/new/", {"pasted": "\n".join(filter(None, [header, *lines]))}).url
    if url.endswith("/columns/"):
        assert client.post(url, answers).status_code == 302
    return reverse("orders:preview", args=[re.search(r"[0-9a-f-]{36}", url)[0]])


def buy(client, preview):
    return client.post("/batches/buy/", form_of(client.get(preview)) | {"everything": ""}, follow=True)


def run_batch(client, *lines):
    return buy(client, paste(client, *lines)).context["batch"]


def pages_of(reply):
    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(reply.content)]


def abroad(number, value="12.50"):
    return f"X{number},Ada Quill,{number} Bay St,Toronto,ON,M5H 2N2,CA,4165550100,Stoneware mug,2,{value},600 g,691200"
