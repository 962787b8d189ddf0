import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from packages_app.models import Product
from packages_app.orders.following.follow_ups import follow_up_due
from tests.packages_app.orders.samples import order_for


def imported(client, content, **form):
    file = SimpleUploadedFile("products", content.encode() if isinstance(content, str) else content)
    return client.post("/orders/products/import/", {"file": file, **form})


def stored():
    return list(
        Product.objects.order_by("sku").values_list("sku", "name", "weight_g", "hs_code", "origin_country", "bin")
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Handle,Title,Option1 Value,Variant SKU,Variant Grams,Variant Price,Image Src,Variant Weight Unit\n"
            "tee,Tee,S,'01,200.0,9.00,a.png,lb\ntee,,M,'02,226.796,9.00,,lb\ntee,,,,,,b.png,\n",
            [("01", "Tee", 200, "", "", ""), ("02", "Tee", 227, "", "", "")],
        ),
        (
            "ID,Type,SKU,Name,Description,Weight (lbs),Length (in),Parent\n"
            "7,variable,CAP,Cap,Long text,.5,3,\n8,variation,CAP-R,Cap - Red,,,,id:7\n",
            [("CAP", "Cap", 227, "", "", ""), ("CAP-R", "Cap - Red", 227, "", "", "")],
        ),
        (
            "Código;Descrição;NCM;Origem;Peso líquido (Kg);Peso bruto (Kg);Localização\n"
            "A;Caneca;6912.00.00;0;0,3;0,35;R1\nB;Bule;;0;1,1;1,250;\n",
            [("A", "Caneca", 350, "69120000", "", "R1"), ("B", "Bule", 1250, "", "", "")],
        ),
        ("SKU,WeightOz,CustomsCountry\nA,16,China\n", [("A", "", 454, "", "CN", "")]),
        ("SKU,Weight (kg),Tariff code\n,kg,\nA,0.35,691200.0\nTotal,0.35,\n```\n", [("A", "", 350, "691200", "", "")]),
    ],
)
def test_shops_product_exports_are_read(operator, text, expected):
    assert imported(operator, text).context["problems"] == []
    assert stored() == expected


def test_a_bad_cell_is_named_and_neither_it_nor_a_blank_erases_anything(operator):
    Product.objects.create(sku="A", name="Mug", weight_g=300, bin="R1")
    text = "SKU,Name,Weight,Origin,Bin\nA,,heavy,BR,\n,Lost,1 kg,,\nB,Pot,2,Narnia,R2\nB,Pan,,,\n"

    problems = imported(operator, text).context["problems"]

    assert [(each.row, each.column) for each in problems] == [
        (2, "Weight"),
        (3, "SKU"),
        (4, "Weight"),
        (4, "Origin"),
        (5, "Name"),
    ]
    assert stored() == [("A", "Mug", 300, "", "BR", "R1"), ("B", "Pot", None, "", "", "R2")]
    imported(operator, text, weight_unit="kg")
    assert Product.objects.get(sku="B").weight_g == 2000
    assert "column named SKU" in imported(operator, "Color,Size\nRed,M\n").text


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_export_imports_as_it_was(operator, kind):
    Product.objects.create(sku="007", name="=1+1", weight_g=1250, hs_code="090111", origin_country="BR", bin="-2")
    before, content = stored(), operator.get(f"/orders/products/export.{kind}").content
    Product.objects.all().delete()

    imported(operator, content)

    assert stored() == before
    assert b'"=1+1"' not in content


def test_a_missing_weight_is_listed_and_giving_it_weighs_only_its_orders(operator, house):
    waiting = order_for("A", weight_g=None, items=[{"sku": "MUG/1", "description": "Mug", "quantity": 2}])
    other = order_for("B")
    assert "sku=MUG%2F1" in operator.get("/orders/products/?show=unweighed").text

    reply = operator.post("/orders/products/edit/?sku=MUG/1&show=unweighed", {"sku": "MUG/1", "weight_g": "1 lb"})

    other.refresh_from_db()
    assert other.follow_up_at is None
    follow_up_due()
    waiting.refresh_from_db()
    assert waiting.weight_g == 908
    assert operator.get(reply.url).context["unweighed_count"] == 0


def test_products_are_found_and_deleted_and_adding_overwrites_none(operator):
    Product.objects.bulk_create([Product(sku="A", name="Mug"), Product(sku="B", name="Pot")])

    assert "already a product" in operator.post("/orders/products/edit/", {"sku": "A", "name": "Other"}).text
    assert [each.sku for each in operator.get("/orders/products/?q=mug").context["page"]] == ["A"]
    operator.post("/orders/products/delete/?sku=A")
    assert [row[0] for row in stored()] == ["B"]
