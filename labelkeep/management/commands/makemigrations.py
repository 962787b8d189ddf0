from django.core.management.commands import makemigrations

from labelkeep.db.autodetector import SchemaAutodetector


class Command(makemigrations.Command):
    autodetector = SchemaAutodetector
