from django.templatetags.static import static

from labelkeep.static_files import fingerprint


def test_editing_an_imported_module_changes_the_fingerprint(tmp_path):
    module = tmp_path / "js" / "dom.js"
    module.parent.mkdir()
    module.write_text("export const a = 1;")
    before = fingerprint(tmp_path)
    assert fingerprint(tmp_path) == before
    module.write_text("export const a = 2;")
    assert fingerprint(tmp_path) != before


def test_only_files_that_the_fingerprint_covers_are_cached_for_good(client, settings):
    url = static("labelkeep/js/dom.js")
    assert fingerprint(settings.PACKAGE_DIR / "static") in url
    assert "immutable" in client.head(url)["Cache-Control"]
    assert "immutable" not in client.head(static("admin/css/base.css"))["Cache-Control"]
