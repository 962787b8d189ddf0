from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("packages_app", "0029_order_former_addresses")]

    operations = [
        migrations.AddIndex(
            "order",
            models.Index(
                name="order_with_problems", fields=["status", "id"], condition=models.Q(problem_fields__gt="")
            ),
        )
    ]
