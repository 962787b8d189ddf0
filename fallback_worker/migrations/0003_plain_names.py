from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fallback_worker", "0002_webhooks")]

    operations = [
        migrations.RenameModel("Tally", "CounterTotals"),
        migrations.RemoveConstraint("Delivery", "delivery_once"),
        migrations.RenameModel("Delivery", "AlertDelivery"),
        migrations.RenameField("AlertDelivery", "news", "kind"),
        migrations.AddConstraint(
            "AlertDelivery", models.UniqueConstraint(name="delivery_once", fields=["alert", "channel", "kind"])
        ),
        migrations.AlterModelOptions("AlertDelivery", {"verbose_name_plural": "alert deliveries"}),
    ]
