"""An operator's steps on the batch pages."""

import pypdfium2

ABROAD = "Order,Name,Address,City,State,Zip,Country,Phone,Item name,Quantity,Item price,Package weight"
HEADER = "Order,Name,Address,City,State,Zip,SKU,Quantity,Weight"


def line(number, *, postcode="04101", sku="MUG", quantity=1, weight="500 g"):
    return f"SO-{number},Ada Number{number},{number} Harbor Lane,Portland,ME,{postcode},{sku},{quantity},{weight}"


def paste(client, *lines, header=HEADER):
    """Returns the preview's address."""
    return client.post("/batches/new/", {"pasted": "\n".join(filter(None, [header, *lines]))})["Location"]


def buy(client, preview, **typed):
    return client.post(f"{preview}buy/", {"buy": client.get(preview).context["shown"], **typed}, follow=True)


def run_batch(client, *lines):
    return buy(client, paste(client, *lines)).context["batch"]


def pages_of(reply):
    return [page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(reply.content)]


def abroad(number, value="12.50"):
    return f"X{number},Ada Quill,{number} Bay St,Toronto,ON,M5H 2N2,CA,4165550100,Stoneware mug,2,{value},600 g"
