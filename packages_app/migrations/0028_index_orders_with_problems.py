from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0027_package_metadata_and_updated_at")]

    operations = [
        migrations.AddIndex(
            "order",
            models.Index(
                name="order_with_problems", fields=["status", "id"], condition=models.Q(problem_fields__gt="")
            ),
        )
    ]
