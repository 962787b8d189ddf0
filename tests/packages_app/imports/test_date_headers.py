from packages_app.imports.dates import DateReader


def test_a_portuguese_header_settles_an_old_date_that_could_be_two():
    assert DateReader({"03/11/2020"}, "Date").read("03/11/2020") is None
    assert DateReader({"03/11/2020"}, "Data").read("03/11/2020").month == 11
