from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("status", "0001_initial")]

    operations = [
        migrations.RenameModel("LatePackage", "DelayedPackage"),
        migrations.RenameModel("Flow", "BatchActivity"),
    ]
