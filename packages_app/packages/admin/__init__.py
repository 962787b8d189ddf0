from packages_app.packages.admin import boxes, packages, senders, site_settings

__all__ = ["boxes", "packages", "senders", "site_settings"]
