from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0013_erasure")]

    operations = [
        migrations.RenameModel(old_name="Habits", new_name="FormPreferences"),
        migrations.RenameField(model_name="package", old_name="typed", new_name="raw_values"),
    ]
