from django.core.management.commands import migrate

from labelkeep.db.autodetector import SchemaAutodetector


class Command(migrate.Command):
    autodetector = SchemaAutodetector
