from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from django.db import connection
from django.test import Client

from labelkeep import cli
from labelkeep.access import throttle
from labelkeep.access.models import SignInAttempt

GOOD, NEW = "tape and string", "a fresh long phrase"


@pytest.fixture(autouse=True)
def people(db, django_user_model):
    for name in ("ana", "bo"):
        django_user_model.objects.create_user(name, password=GOOD)


def sign_in(name, password, address="10.0.0.1", browser=None):
    return (browser or Client()).post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address)


def guess(name, times, **options):
    return [sign_in(name, "wrong", **options).status_code for _ in range(times)]


@pytest.mark.parametrize("name", ["ana", "nobody"])
def test_five_wrong_passwords_block_a_name_whether_or_not_it_exists(name):
    assert guess(name, 6) == [200] * 5 + [429]
    assert "Too many wrong passwords" in sign_in(name, GOOD).text
    assert name not in SignInAttempt.objects.values_list("name", flat=True)


def test_a_block_ends_by_itself_despite_further_attempts(clock):
    guess("ana", 5)
    clock.shift(14 * 60)
    assert set(guess("ana", 6)) == {429}
    clock.shift(61)

    assert sign_in("ana", GOOD).status_code == 302
    assert not SignInAttempt.objects.exists()


def test_one_address_locks_out_neither_other_people_nor_a_persons_own_browser():
    bench = Client()
    sign_in("ana", GOOD, browser=bench)
    bench.post("/sign-out/")
    for name in ("ana", *map(str, range(10))):
        guess(name, 6)

    assert sign_in("bo", GOOD).status_code == 302
    assert sign_in("ana", GOOD, address="10.0.0.2").status_code == 302
    assert sign_in("ana", GOOD, browser=bench).status_code == 302


def test_many_addresses_share_one_limit_and_a_known_browser_has_its_own():
    bench = Client()
    sign_in("ana", GOOD, browser=bench)
    bench.post("/sign-out/")

    spread = [sign_in("ana", "wrong", address=f"10.0.1.{number}").status_code for number in range(26)]

    assert spread == [200] * 25 + [429]
    assert guess("ana", 6, browser=bench) == [200] * 5 + [429]


@pytest.mark.django_db(transaction=True)
def test_concurrent_attempts_on_separate_connections_do_not_pass_the_limit(rf):
    def attempt(_):
        try:
            return throttle.allow(rf.post("/sign-in/"), "ana")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        allowed = sum(pool.map(attempt, range(16)))

    assert SignInAttempt.objects.count() == allowed <= 5


def test_an_operator_changes_their_password_which_ends_their_other_sessions():
    here, there = Client(), Client()
    for browser in (here, there):
        sign_in("ana", GOOD, browser=browser)
    form = {"new_password1": NEW, "new_password2": NEW}

    assert "incorrectly" in here.post("/password/", form | {"old_password": "wrong"}).text
    here.post("/password/", form | {"old_password": GOOD})

    assert [browser.get("/packages/").status_code for browser in (here, there)] == [200, 302]
    assert sign_in("ana", NEW).status_code == 302


def test_the_command_line_sets_a_password_and_lifts_the_block(monkeypatch, admin_user):
    monkeypatch.setattr("labelkeep.cli.startup.open_site", lambda: None)  # The test's database is open already.

    def reset(name, password):
        return CliRunner().invoke(cli.main, ["reset-password", name], input=f"{password}\n" * 2)

    guess("ana", 5)
    assert "the admins are: admin." in reset("anna", NEW).output
    assert "too short" in reset("ana", "x").output
    assert sign_in("ana", GOOD).status_code == 429

    assert reset("ana", NEW).exit_code == 0
    assert sign_in("ana", NEW).status_code == 302
