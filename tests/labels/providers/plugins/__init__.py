"""Install an adapter as a package of its own would: through an entry point."""

import sys
from contextlib import contextmanager

from labels import adapter_registry


@contextmanager
def installed(folder, source, entry_points="[labelkeep.providers]\nacme = labelkeep_acme:AcmeAdapter\n"):
    """`source` becomes the module `labelkeep_acme`."""
    (folder / "labelkeep_acme.py").write_text(source, encoding="utf-8")
    (info := folder / "labelkeep_acme-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: labelkeep-acme\nVersion: 1\n")
    (info / "entry_points.txt").write_text(entry_points)
    sys.path.insert(0, str(folder))
    adapter_registry.kinds.cache_clear()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.modules.pop("labelkeep_acme", None)
        adapter_registry.kinds.cache_clear()
        adapter_registry.adapter_for.cache_clear()
