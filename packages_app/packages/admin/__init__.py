from packages_app.packages.admin import boxes, packages, senders

__all__ = ["boxes", "packages", "senders"]
