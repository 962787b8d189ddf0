from django.apps import AppConfig


class PrivacyConfig(AppConfig):
    name = "packages_app.privacy"
    label = "retention"  # Its tables, migrations and admin URLs have this name.
    verbose_name = "Privacy"
