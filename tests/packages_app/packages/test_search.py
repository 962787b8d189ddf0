import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from packages_app.models import Package
from packages_app.packages import search
from packages_app.packages.registration import register
from packages_app.packages.word_index import index_packages
from tests.packages_app.samples import shipment_input


def test_a_package_is_found_by_each_thing_that_an_operator_knows(sender, house):
    register(shipment_input("OTHER", postal_code="10013"))
    package = register(shipment_input("#SO-77", name="Jörg van Müller", company="Brew & Co"))
    number = package.label.tracking_number

    for text in (
        "so-77",
        "SO7",
        "jorg",
        "MÜLL",
        "brew",
        "10007",
        number.lower(),
        package.ticket_code,
        f"#{package.pk}",
    ):
        assert search.find(text=text).packages == [package], text
    for text in ("%", "_", "nobody", "9" * 50):
        assert search.find(text=text).packages == [], text
    assert search.find(text="jorg", status="pending").packages == []


@pytest.mark.parametrize("window", [1, 3000])
def test_paging_walks_both_ways_without_gaps(sender, house, monkeypatch, window):
    monkeypatch.setattr(search, "ROWS_SCANNED_PER_HIT", window)
    monkeypatch.setattr(search, "PAGE_SIZE", 2)
    newest_first = [register(shipment_input(f"R{number}")) for number in range(5)][::-1]

    first = search.find(text="ada")
    second = search.find(text="ada", before=first.older_than)
    third = search.find(text="ada", before=second.older_than)

    assert first.packages + second.packages + third.packages == newest_first
    assert first.newer_than is third.older_than is None
    assert search.find(text="ada", after=third.newer_than) == second
    assert search.find(text="ada", after=second.newer_than) == first


@pytest.mark.parametrize("url", ["/packages/", "/packages/?q=ada", "/api/v1/packages"])
def test_lists_take_the_same_queries_however_long(operator, api, make_provider, sandbox, url):
    paused = make_provider("paused", sandbox, paused=True)
    client = api if "api" in url else operator
    client.get(url)  # A token's first use is written down.
    counts = []
    for more in (1, 8):
        for _ in range(more):
            register(shipment_input(""), provider=paused, wait=0)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200
        counts.append(len(queries))
    assert counts[0] == counts[1]


@pytest.mark.parametrize("query", ["status=nope", "before=x", f"after={10**30}", "q=%00", "q=" + "x" * 5000])
def test_invalid_query_parameters_still_give_a_list(operator, query):
    assert operator.get(f"/packages/?{query}").status_code == 200


def test_a_reference_is_found_by_its_number_alone(sender, house):
    wanted = [register(shipment_input(reference)) for reference in ("SO-1042", "INV-2027-001042", "A1042-2")]
    longer = register(shipment_input("SO-21042"))
    assert search.find(text="1042").packages == [*wanted[::-1], longer]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL reads a small table whole.")
def test_no_search_reads_the_whole_table(sender, house):
    register(shipment_input("SO-1042"))
    index_packages()
    for match in search.matches("1042"):
        plan = Package.objects.filter(match).order_by("-pk").values("pk")[:51].explain()
        assert "SCAN" not in plan or "package_unindexed" in plan


@pytest.mark.parametrize("number", [7, 999_999, 12_345_678])
def test_only_a_whole_ticket_code_opens_its_package(operator, house, number):
    Package.objects.filter(pk=register(shipment_input("SO-1")).pk).update(id=number)
    package = Package.objects.get(pk=number)
    scanned = operator.get("/packages/", {"q": package.ticket_code.lower(), "status": "pending"})
    assert scanned["Location"] == package.get_absolute_url()
    for text in (number, f"BOX0{number}", f"BOX{number + 1:06}"):
        assert operator.get("/packages/", {"q": text}).status_code == 200
