from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("packages_app", "0017_highest_price_shown"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="order",
            index=models.Index(
                condition=models.Q(("problem_fields", ""), ("status", "open")),
                fields=[
                    "status",
                    "problem_fields",
                    "combined_into",
                    "id",
                    "version",
                    "erased_at",
                    "ordered_at",
                    "ship_by",
                    "weight_g",
                    "box",
                    "provider",
                    "sender",
                    "source",
                    "service",
                    "match_reference",
                    "match_name",
                ],
                name="order_without_problems",
            ),
        ),
        migrations.AddIndex(
            model_name="uploadrow",
            index=models.Index(fields=["upload", "order", "outcome", "row"], name="upload_row_order"),
        ),
    ]
