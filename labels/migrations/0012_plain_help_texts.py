from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labels", "0011_decimal_caps"),
    ]

    operations = [
        migrations.AlterField(
            model_name="attempt",
            name="traits",
            field=models.JSONField(help_text="The provider's retry and look-up traits when this was sent."),
        ),
        migrations.AlterField(
            model_name="event",
            name="actor",
            field=models.CharField(blank=True, help_text="Empty when Labelkeep did it automatically.", max_length=160),
        ),
        migrations.AlterField(
            model_name="health",
            name="generation",
            field=models.PositiveIntegerField(
                default=0, help_text="Rises with each change of circuit or URL. Older calls are not counted."
            ),
        ),
        migrations.AlterField(
            model_name="health",
            name="held_since",
            field=models.DateTimeField(help_text="When the account trouble began.", null=True),
        ),
        migrations.AlterField(
            model_name="health",
            name="prompt_at",
            field=models.DateTimeField(help_text="The last call that ended within an operator's wait.", null=True),
        ),
        migrations.AlterField(
            model_name="health",
            name="window",
            field=models.CharField(
                blank=True, help_text="The latest calls: x for a failure, . for a success.", max_length=20
            ),
        ),
        migrations.AlterField(
            model_name="label",
            name="next_attempt_at",
            field=models.DateTimeField(
                help_text="Set if and only if the label is pending.", null=True, verbose_name="next try"
            ),
        ),
        migrations.AlterField(
            model_name="label",
            name="purchase_id",
            field=models.TextField(blank=True, help_text="The provider's id for the purchase."),
        ),
        migrations.AlterField(
            model_name="label",
            name="unsettled_since",
            field=models.DateTimeField(help_text="Since when the provider's replies have left it in doubt.", null=True),
        ),
        migrations.AlterField(
            model_name="void",
            name="remembered",
            field=models.JSONField(default=dict, help_text="Data for asking the provider about the refund."),
        ),
    ]
