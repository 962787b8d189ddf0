import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0020_tracking_moved_at"),
        ("packages_app", "0039_package_search_text"),
    ]

    operations = [
        migrations.CreateModel(
            name="PostageEntry",
            fields=[
                (
                    "label",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="labels.label",
                    ),
                ),
                ("day", models.DateField()),
                ("test", models.BooleanField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("postage", "Postage"),
                            ("unused_return", "Unused Return"),
                            ("not_postage", "Not Postage"),
                        ],
                        max_length=20,
                    ),
                ),
                ("cents", models.BigIntegerField(help_text="Empty if the price is not known.", null=True)),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("voided", models.BooleanField()),
                ("awaits_refund", models.BooleanField()),
                ("rescued", models.BooleanField()),
                ("carrier", models.TextField()),
                ("service", models.TextField()),
                ("shop", models.TextField(help_text="Its order's source.")),
                ("sender", models.TextField(help_text="The sender's id.")),
                ("person", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="PostageProgress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("counted_until", models.DateTimeField(help_text="Every earlier change is in the totals.", null=True)),
                ("time_zone", models.CharField(blank=True, help_text="The one that the days are in.", max_length=100)),
                ("revision", models.BigIntegerField(default=0, help_text="Goes up with every write to the totals.")),
            ],
        ),
        migrations.CreateModel(
            name="PostageTotal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "by",
                    models.CharField(
                        choices=[
                            ("carrier", "Carrier"),
                            ("service", "Service"),
                            ("shop", "Shop"),
                            ("sender", "Sender"),
                            ("person", "Person"),
                        ],
                        max_length=10,
                    ),
                ),
                ("test", models.BooleanField()),
                ("day", models.DateField()),
                ("name", models.TextField()),
                ("currency", models.CharField(blank=True, max_length=3)),
                ("labels", models.IntegerField(default=0)),
                ("voided", models.IntegerField(default=0)),
                ("rescued", models.IntegerField(default=0)),
                ("unpriced", models.IntegerField(default=0)),
                ("unused_returns", models.IntegerField(default=0)),
                ("not_postage", models.IntegerField(default=0)),
                ("charged_cents", models.BigIntegerField(default=0)),
                ("refunded_cents", models.BigIntegerField(default=0)),
                ("refund_due_cents", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="package",
            name="package_one_per_order",
        ),
        migrations.AddField(
            model_name="package",
            name="replacement_for",
            field=models.ForeignKey(
                db_index=False,
                editable=False,
                help_text="The lost or damaged parcel that this one makes up for. That one keeps its label.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="replacements",
                to="packages_app.package",
            ),
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(
                condition=models.Q(("replacement_for__isnull", False)),
                fields=["replacement_for"],
                name="package_replacements",
            ),
        ),
        migrations.AddConstraint(
            model_name="package",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("order__isnull", False),
                    ("replacement_for", None),
                    ("status__in", ["pending", "ready", "needs_attention"]),
                ),
                fields=("order", "piece"),
                name="package_one_per_order",
            ),
        ),
        migrations.AddConstraint(
            model_name="package",
            constraint=models.UniqueConstraint(
                condition=models.Q(
                    ("replacement_for__isnull", False), ("status__in", ["pending", "ready", "needs_attention"])
                ),
                fields=("replacement_for",),
                name="package_one_replacement",
            ),
        ),
        migrations.AddIndex(
            model_name="postageentry",
            index=models.Index(
                condition=models.Q(("awaits_refund", True)), fields=["label"], name="postage_awaits_refund"
            ),
        ),
        migrations.AddConstraint(
            model_name="postagetotal",
            constraint=models.UniqueConstraint(
                fields=("by", "day", "test", "name", "currency"), name="postage_total_once"
            ),
        ),
    ]
