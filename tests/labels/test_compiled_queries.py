from labels.compiled_queries import compiled
from labels.models import Provider


def test_each_call_gets_its_own_arguments_and_the_rows_as_they_are_now(db):
    builds = []

    def build(kind, name):
        builds.append(kind)
        return Provider.objects.filter(name=name, archived=False, kind=kind)

    find = compiled(build)
    assert find("http", "100% 'sure'") == []
    Provider.objects.create(name="other", kind="http")
    made = Provider.objects.create(name="100% 'sure'", kind="http", api_key="secret")

    [found] = find("http", "100% 'sure'")

    assert (found, found.api_key, found.account) == (made, "secret", made.account)
    assert find("house", "other") == []
    assert len(builds) == 1
