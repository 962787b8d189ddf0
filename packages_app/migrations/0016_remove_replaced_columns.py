from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0015_carry_data_over")]

    operations = [
        migrations.DeleteModel(
            name="UnstoredRows",
        ),
        migrations.RemoveField(
            model_name="batch",
            name="storing_until",
        ),
        migrations.RemoveField(
            model_name="upload",
            name="choices",
        ),
        migrations.RemoveField(
            model_name="upload",
            name="pricing",
        ),
        migrations.RemoveField(
            model_name="upload",
            name="content",
        ),
    ]
