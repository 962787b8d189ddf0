from tests.packages_app.samples import details


def test_a_us_sites_api_words_its_limits_in_grams(api, sender, house):
    reply = api.post("/api/v1/packages", details("SO-1") | {"weight_g": 0}, content_type="application/json")
    assert "2000000 g" in reply.text
