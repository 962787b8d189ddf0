"""A Brazilian sender, in Portuguese, from set-up to a label and its content declaration."""

import pypdfium2
from playwright.sync_api import expect

from tests.browser.test_first_day import fill_address
from tests.support.print_dialog import wait_for_print_buttons
from tests.support.stand_ins import melhorenvio


def typed(address):
    """The country first, since it decides which fields are shown."""
    return {"country": "BR"} | {name: value for name, value in address.to_json().items() if value}


def test_set_up_declare_buy_and_print(product, page):
    page.set_extra_http_headers({"Accept-Language": "pt-BR"})
    with melhorenvio.Provider() as carrier:
        product.serve()
        page.goto(product.link)
        page.locator("#id_username").fill("marina")
        for box in page.locator("[name^=password]").all():
            box.fill("porta da doca sete")
        expect(page.locator("#id_state_registration")).to_be_hidden()
        fill_address(page, typed(melhorenvio.SENDER) | {"email": "ti@ipe.test"})
        page.locator("[value=carrier]").check()
        page.locator("#id_labels-carrier_kind").select_option(label="Melhor Envio")
        page.locator("#id_labels-carrier_api_key").fill(carrier.api_key)
        page.locator("#id_labels-carrier_url").fill(carrier.url)
        page.locator("button.primary").click()

        expect(page.locator("#customs")).to_contain_text("Declaração de conteúdo")
        assert carrier.requests[0].headers["User-Agent"] == "Labelkeep (ti@ipe.test)"
        fill_address(page, typed(melhorenvio.RECIPIENT))
        page.locator("#id_weight").fill("0,5")
        page.locator("#id_reference").fill("1001")
        page.locator("#id_weight").press("Enter")
        expect(page.get_by_text("precisa das dimensões").first).to_be_visible()
        for name, value in {"length": "20", "width": "15", "height": "10"}.items():
            page.locator(f"#id_{name}").fill(value)
        page.locator("#id_line-0-description").fill("Caneca")
        page.locator("#id_line-0-unit_value").fill("39,90")
        expect(page.locator("#prices")).to_contain_text("6,25")
        page.locator("#id_weight").press("Enter")

        expect(page.get_by_role("button", name="Imprimir a declaração")).to_be_visible(timeout=45_000)
        texts = []
        for button, done in (
            ("#print", "A etiqueta foi impressa?"),
            ("#forms", "declaração de conteúdo foi enviada à janela de impressão"),
        ):
            pdf = page.request.get(product.url + page.locator(button).get_attribute("data-print")).body()
            texts.append(pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range())
            wait_for_print_buttons(page)
            page.locator(button).click()
            expect(page.get_by_text(done)).to_be_visible()
        [sale] = carrier.ledger.sales
        assert (sale.tracking_number in texts[0], "1 x Caneca: R$ 39.90" in texts[1]) == (True, True)
