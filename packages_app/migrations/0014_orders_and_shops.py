import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models

import labels.encryption
import labels.validators
from labels.migrations._operations import AddFields


class Migration(migrations.Migration):
    dependencies = [("labels", "0010_adapter_settings_and_manifests"), ("packages_app", "0013_erasure")]

    operations = [
        migrations.RenameModel(
            old_name="Habits",
            new_name="FormPreferences",
        ),
        migrations.RenameModel(
            old_name="Draft",
            new_name="Upload",
        ),
        migrations.RenameModel(
            old_name="SkuWeight",
            new_name="Product",
        ),
        migrations.RenameField(
            model_name="package",
            old_name="typed",
            new_name="raw_values",
        ),
        AddFields(
            model_name="batch",
            fields=[
                ("service", models.CharField(blank=True, help_text="For the orders that have none.", max_length=100)),
                (
                    "weight_g",
                    models.BigIntegerField(
                        help_text="For the orders that have none.", null=True, verbose_name="weight (g)"
                    ),
                ),
                (
                    "keeps_invalid_rows",
                    models.BooleanField(default=False, help_text="An invalid order gets a package to fix."),
                ),
                (
                    "language",
                    models.CharField(blank=True, help_text="The one that its messages are worded in.", max_length=10),
                ),
            ],
        ),
        AddFields(
            model_name="bench",
            fields=[
                (
                    "checks_items",
                    models.BooleanField(
                        default=False,
                        help_text="An order's label waits until all its items are scanned.",
                        verbose_name="scan each item",
                    ),
                ),
                (
                    "asks_weight",
                    models.BooleanField(
                        default=False,
                        help_text="Before an order's label is bought: typed, or from a USB scale.",
                        verbose_name="ask for the weight",
                    ),
                ),
                ("next_place", models.PositiveSmallIntegerField(default=1, editable=False, verbose_name="next place")),
            ],
        ),
        migrations.AddField(
            model_name="boxpreset",
            name="weight_g",
            field=models.PositiveIntegerField(
                default=0,
                help_text="Added once to an order whose weight is that of its items.",
                verbose_name="empty weight (g)",
            ),
        ),
        migrations.AddField(
            model_name="printout",
            name="asked_of",
            field=models.CharField(db_default="", default="", help_text="Who is to say if it printed.", max_length=150),
        ),
        migrations.AddIndex(
            model_name="printout",
            index=models.Index(
                condition=models.Q(("asked_of__gt", "")), fields=["asked_of", "id", "at"], name="printout_unanswered"
            ),
        ),
        migrations.AddField(
            model_name="printrun",
            name="sort",
            field=models.CharField(
                choices=[("row", "In row order"), ("sku", "In SKU order"), ("bin", "In bin order")],
                default="row",
                max_length=3,
            ),
        ),
        AddFields(
            model_name="product",
            fields=[
                ("name", models.CharField(blank=True, max_length=200, verbose_name="name")),
                ("hs_code", models.CharField(blank=True, max_length=14, verbose_name="tariff code")),
                ("origin_country", models.CharField(blank=True, max_length=2, verbose_name="country of origin")),
                ("bin", models.CharField(blank=True, max_length=40, verbose_name="bin")),
                ("barcode", models.CharField(blank=True, max_length=80, verbose_name="barcode")),
            ],
        ),
        migrations.AlterField(
            model_name="product",
            name="weight_g",
            field=models.PositiveIntegerField(blank=True, null=True, verbose_name="weight of one (g)"),
        ),
        AddFields(
            model_name="sender",
            fields=[
                (
                    "slip_footer",
                    models.TextField(
                        blank=True,
                        help_text="Such as your thanks, or how to return an item.",
                        max_length=600,
                        verbose_name="packing slip footer",
                    ),
                ),
                (
                    "ioss_number",
                    models.CharField(
                        blank=True,
                        help_text="Sent with goods sold into the EU, up to 150 EUR.",
                        max_length=20,
                        verbose_name="IOSS number",
                    ),
                ),
                (
                    "vat_number",
                    models.CharField(
                        blank=True,
                        help_text="Sent with customs declarations.",
                        max_length=20,
                        verbose_name="VAT number",
                    ),
                ),
                (
                    "eori_number",
                    models.CharField(
                        blank=True,
                        help_text="Sent with customs declarations.",
                        max_length=20,
                        verbose_name="EORI number",
                    ),
                ),
            ],
        ),
        AddFields(
            model_name="upload",
            fields=[
                ("reading", models.JSONField(default=dict)),
                ("carried_over", models.JSONField(null=True)),
                (
                    "new_layout",
                    models.CharField(
                        blank=True, help_text="The layout that it was the first to confirm.", max_length=128
                    ),
                ),
                (
                    "sheets",
                    models.JSONField(
                        default=list, help_text="The one that was read, then any others that hold orders."
                    ),
                ),
                (
                    "busy_until",
                    models.DateTimeField(help_text="Until then, one request alone may change its rows.", null=True),
                ),
                ("is_imported", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(help_text="Where it came from.", max_length=30)),
                (
                    "source_key",
                    models.CharField(
                        blank=True, help_text="An id from its source that is never reused.", max_length=200
                    ),
                ),
                ("source_state", models.CharField(help_text="Whether the source wants it shipped.", max_length=20)),
                ("source_details", models.JSONField(help_text="What the source last said.")),
                ("edits", models.JSONField(blank=True, default=dict, help_text="What people changed, by path.")),
                (
                    "conflicts",
                    models.JSONField(
                        blank=True, default=list, help_text="The edited paths that the source then changed."
                    ),
                ),
                (
                    "former_addresses",
                    models.JSONField(blank=True, default=list, help_text="Digests of those its source replaced."),
                ),
                (
                    "overridden",
                    models.JSONField(blank=True, default=list, help_text="The holds that a person released."),
                ),
                ("match_reference", models.CharField(editable=False, max_length=100)),
                ("match_name", models.CharField(editable=False, max_length=40)),
                ("match_street", models.CharField(editable=False, max_length=40)),
                ("match_postcode", models.CharField(editable=False, max_length=40)),
                (
                    "allow_duplicate",
                    models.BooleanField(default=False, help_text="It is known to repeat no other order."),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("on_hold", "On hold"),
                            ("labelled", "Labeled"),
                            ("shipped", "Shipped"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="open",
                        max_length=20,
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("person", "Set by hand"),
                            ("rule", "Held by a rule"),
                            ("unpaid", "Unpaid"),
                            ("high_risk", "High risk"),
                            ("held", "On hold in the shop"),
                            ("possible_duplicate", "Possible duplicate"),
                            ("reference_taken", "Number already used"),
                            ("lost_in_restore", "May have a label from before the restore"),
                            ("label_voided", "Its label was voided"),
                            ("label_cancelled", "Its label was cancelled"),
                            ("reinstated", "Was cancelled or shipped earlier"),
                            ("cancelled", "Cancelled in the shop"),
                            ("shipped", "Shipped in the shop"),
                            ("nothing_to_ship", "Nothing to ship"),
                        ],
                        max_length=20,
                    ),
                ),
                ("reason_note", models.CharField(blank=True, help_text="Such as the rule's name.", max_length=200)),
                (
                    "combined_into",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="combined",
                        to="packages_app.order",
                    ),
                ),
                ("reference", models.CharField(blank=True, max_length=100)),
                ("weight_g", models.PositiveIntegerField(null=True, verbose_name="weight (g)")),
                ("service", models.CharField(blank=True, max_length=100)),
                (
                    "box",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="packages_app.boxpreset",
                    ),
                ),
                (
                    "provider",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="labels.provider",
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="packages_app.sender",
                    ),
                ),
                ("ordered_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ship_by", models.DateField(null=True)),
                (
                    "problem_fields",
                    models.TextField(blank=True, help_text="Separated by spaces. Messages are worded when shown."),
                ),
                ("search_text", models.TextField(blank=True, editable=False)),
                ("is_indexed", models.BooleanField(db_default=False, default=False, editable=False)),
                ("address_check", models.JSONField(blank=True, help_text="What a provider last said.", null=True)),
                ("options", models.JSONField(blank=True, help_text="Those that it would be bought with.", null=True)),
                ("quote", models.JSONField(blank=True, help_text="Its latest quoted price.", null=True)),
                (
                    "version",
                    models.PositiveIntegerField(default=1, help_text="Goes up whenever what would be bought changes."),
                ),
                (
                    "follow_up_at",
                    models.DateTimeField(
                        help_text="When to compare it with its rules or its packages again.", null=True
                    ),
                ),
                (
                    "changed_since_label",
                    models.BooleanField(default=False, help_text="Its packages have yet to follow its source."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased_at", models.DateTimeField(null=True, verbose_name="erased")),
            ],
            options={
                "indexes": [
                    models.Index(fields=["status", "id"], name="order_status"),
                    models.Index(
                        condition=models.Q(("problem_fields__gt", "")),
                        fields=["status", "id"],
                        name="order_with_problems",
                    ),
                    models.Index(fields=["source", "status", "id"], name="order_source"),
                    models.Index(fields=["match_reference"], name="order_match_reference"),
                    models.Index(fields=["match_name", "created_at"], name="order_match_name"),
                    models.Index(
                        condition=models.Q(("match_reference__lte", "")),
                        fields=["match_name", "created_at"],
                        name="order_unreferenced",
                    ),
                    models.Index(
                        condition=models.Q(("combined_into__isnull", False)),
                        fields=["combined_into"],
                        name="order_combined",
                    ),
                    models.Index(condition=models.Q(("is_indexed", False)), fields=["id"], name="order_unindexed"),
                    models.Index(condition=models.Q(("erased_at", None)), fields=["created_at"], name="order_erasable"),
                    models.Index(
                        condition=models.Q(("follow_up_at__isnull", False)),
                        fields=["follow_up_at"],
                        name="order_follow_up",
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("source_key__gt", "")),
                        fields=("source_key",),
                        name="order_one_per_source_key",
                    )
                ],
            },
        ),
        AddFields(
            model_name="package",
            fields=[
                (
                    "metadata",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="An API client's own texts, by name.",
                        verbose_name="metadata",
                    ),
                ),
                (
                    "options",
                    models.JSONField(
                        blank=True, help_text="Null where it has none.", null=True, verbose_name="options"
                    ),
                ),
                (
                    "replaces",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        help_text="The cancelled or voided package that this one ships again.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="packages_app.package",
                        verbose_name="replaces",
                    ),
                ),
                (
                    "replacement_for",
                    models.ForeignKey(
                        db_index=False,
                        editable=False,
                        help_text="The lost or damaged parcel that this one makes up for. That one keeps its label.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="replacements",
                        to="packages_app.package",
                        verbose_name="replacement for",
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="packages",
                        to="packages_app.order",
                        verbose_name="order",
                    ),
                ),
                (
                    "warning",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("cancelled_after_label", "The order was cancelled after its label was bought"),
                            ("changed_after_label", "The order changed after its label was bought"),
                        ],
                        max_length=30,
                        verbose_name="warning",
                    ),
                ),
                (
                    "fetched_at",
                    models.DateTimeField(
                        help_text="Its label was read through the API.", null=True, verbose_name="first fetched"
                    ),
                ),
                (
                    "updated_at",
                    models.DateTimeField(
                        db_default=django.db.models.functions.datetime.Now(),
                        db_index=True,
                        editable=False,
                        verbose_name="updated at",
                    ),
                ),
                (
                    "search_text",
                    models.TextField(
                        db_default="",
                        editable=False,
                        help_text="Its words, each after a space.",
                        verbose_name="search text",
                    ),
                ),
                (
                    "is_indexed",
                    models.BooleanField(db_default=False, default=False, editable=False, verbose_name="is indexed"),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(
                condition=models.Q(("erased_at", None), ("fetched_at__isnull", False)),
                fields=["created_at"],
                name="package_fetched",
            ),
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(fields=["created_at"], name="package_created"),
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(condition=models.Q(("is_indexed", False)), fields=["id"], name="package_unindexed"),
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(condition=models.Q(("order__isnull", False)), fields=["order"], name="package_order"),
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(
                condition=models.Q(("replacement_for__isnull", False)),
                fields=["replacement_for"],
                name="package_replacements",
            ),
        ),
        migrations.AddIndex(
            model_name="package",
            index=models.Index(condition=models.Q(("warning__gt", "")), fields=["warning"], name="package_warning"),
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
        migrations.AddConstraint(
            model_name="package",
            constraint=models.UniqueConstraint(
                condition=models.Q(("replaces__isnull", False)), fields=("replaces",), name="package_reshipped_once"
            ),
        ),
        migrations.AddField(
            model_name="skippedrow",
            name="order",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="packages_app.order"
            ),
        ),
        migrations.CreateModel(
            name="MissingPackage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("restore_number", models.BigIntegerField(db_index=True)),
                ("listed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "change",
                    models.CharField(
                        choices=[
                            ("registered", "Registered"),
                            ("bought", "Bought"),
                            ("voided", "Voided"),
                            ("changed", "Changed"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "package_number",
                    models.BigIntegerField(db_index=True, help_text="It may not exist here.", null=True),
                ),
                ("reference", models.TextField(blank=True, db_index=True)),
                ("match_reference", models.CharField(blank=True, db_index=True, editable=False, max_length=100)),
                ("request_key", models.UUIDField(db_index=True, editable=False, null=True)),
                ("is_return", models.BooleanField(default=False, verbose_name="return")),
                (
                    "takes_reference",
                    models.BooleanField(default=False, help_text="It may have a label that no package here has."),
                ),
                ("status", models.CharField(max_length=20)),
                ("provider_name", models.TextField(blank=True)),
                ("tracking_number", models.CharField(blank=True, max_length=100)),
                ("label_url", models.TextField(blank=True)),
                (
                    "weight_g",
                    models.TextField(
                        blank=True, help_text="Text, since a batch's row may hold anything.", verbose_name="weight (g)"
                    ),
                ),
                ("recipient_fields", models.JSONField(default=dict, verbose_name="recipient")),
                ("search_name", models.CharField(blank=True, max_length=40)),
                ("search_company", models.CharField(blank=True, max_length=40)),
                ("erased_at", models.DateTimeField(null=True, verbose_name="erased")),
            ],
        ),
        migrations.CreateModel(
            name="RestoreGap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("since", models.DateTimeField()),
                ("until", models.DateTimeField()),
                (
                    "closed_at",
                    models.DateTimeField(help_text="When an admin said that the list is complete.", null=True),
                ),
                ("closed_by", models.CharField(blank=True, max_length=160)),
            ],
        ),
        migrations.CreateModel(
            name="SecretRequest",
            fields=[
                (
                    "key",
                    models.UUIDField(
                        help_text="A digest of the form as it was sent.", primary_key=True, serialize=False
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PickList",
            fields=[
                (
                    "key",
                    models.UUIDField(
                        help_text="A digest of the ids, so one selection is stored once.",
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("order_ids", models.JSONField()),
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
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("by", "day", "test", "name", "currency"), name="postage_total_once")
                ],
            },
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
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(("awaits_refund", True)), fields=["label"], name="postage_awaits_refund"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, verbose_name="name")),
                (
                    "position",
                    models.PositiveIntegerField(default=0, help_text="A later rule overrides an earlier one."),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="active")),
                ("conditions", models.JSONField(default=dict)),
                (
                    "provider",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="labels.provider",
                    ),
                ),
                ("service", models.CharField(blank=True, max_length=100, verbose_name="service")),
                (
                    "box",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="packages_app.boxpreset",
                    ),
                ),
                (
                    "sender",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="packages_app.sender",
                    ),
                ),
                (
                    "signature",
                    models.CharField(
                        blank=True,
                        choices=[("required", "Signature"), ("adult", "Adult signature")],
                        max_length=20,
                        verbose_name="Signature",
                    ),
                ),
                ("insures", models.BooleanField(default=False, verbose_name="insure for the order's value")),
                (
                    "packaging",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("usps_flat_rate_envelope", "USPS Flat Rate Envelope"),
                            ("usps_legal_flat_rate_envelope", "USPS Legal Flat Rate Envelope"),
                            ("usps_padded_flat_rate_envelope", "USPS Padded Flat Rate Envelope"),
                            ("usps_small_flat_rate_box", "USPS Small Flat Rate Box"),
                            ("usps_medium_flat_rate_box", "USPS Medium Flat Rate Box"),
                            ("usps_large_flat_rate_box", "USPS Large Flat Rate Box"),
                            ("fedex_envelope", "FedEx Envelope"),
                            ("fedex_pak", "FedEx Pak"),
                            ("ups_letter", "UPS Letter"),
                            ("ups_pak", "UPS Pak"),
                        ],
                        max_length=40,
                        verbose_name="Packaging",
                    ),
                ),
                (
                    "duties_paid_by",
                    models.CharField(
                        blank=True,
                        choices=[("recipient", "The recipient"), ("sender", "The sender")],
                        max_length=20,
                        verbose_name="Duties paid by",
                    ),
                ),
                ("holds", models.BooleanField(default=False, verbose_name="hold the order")),
            ],
            options={
                "ordering": ["position", "pk"],
            },
        ),
        migrations.CreateModel(
            name="QueuedOrder",
            fields=[
                (
                    "order",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="packages_app.order",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="queued_orders",
                        to="packages_app.batch",
                    ),
                ),
                ("row", models.PositiveIntegerField()),
                (
                    "version",
                    models.PositiveIntegerField(help_text="The order's, when a person was shown it.", null=True),
                ),
                ("quoted", models.JSONField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["batch", "row", "order"], name="queued_order_rows")],
            },
        ),
        migrations.CreateModel(
            name="StoreJob",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created at")),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, null=True, verbose_name="next try"
                    ),
                ),
                ("lease", models.UUIDField(null=True)),
                ("tries", models.PositiveIntegerField(default=0, verbose_name="tries")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="packages_app.batch"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ResultsExport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="exports", to="packages_app.batch"
                    ),
                ),
                ("only_new", models.BooleanField()),
                ("count", models.PositiveIntegerField(verbose_name="rows")),
                ("table", models.JSONField(help_text="The header and the rows. They name no recipient.")),
                ("created_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("created_by", models.CharField(blank=True, max_length=160)),
            ],
        ),
        migrations.CreateModel(
            name="UploadPart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="packages_app.upload"
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="UploadRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "upload",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rows",
                        to="packages_app.upload",
                    ),
                ),
                ("row", models.PositiveIntegerField()),
                (
                    "ships_again",
                    models.BooleanField(default=False, help_text="A second order that a person made of a known row."),
                ),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("new", "New"),
                            ("changed", "Changed"),
                            ("known", "Already known"),
                            ("left_out", "Left out"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="upload_rows",
                        to="packages_app.order",
                    ),
                ),
                ("reference", models.TextField(blank=True, help_text="Of a row that was left out.")),
                ("reason", models.TextField(blank=True, help_text="Why it was left out.")),
                ("change", models.JSONField(help_text="Kept so that it can be undone.", null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("upload", "row", "ships_again"), name="upload_row_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="OrderPrintout",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "order",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="packages_app.order",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="order_printouts",
                        to="labels.printjob",
                    ),
                ),
                ("request_key", models.UUIDField(editable=False)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("order", "request_key"), name="order_printout_once")],
            },
        ),
        migrations.CreateModel(
            name="ShipDecision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "package",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ship_decisions",
                        to="packages_app.package",
                    ),
                ),
                (
                    "warning",
                    models.CharField(
                        choices=[
                            ("cancelled_after_label", "The order was cancelled after its label was bought"),
                            ("changed_after_label", "The order changed after its label was bought"),
                        ],
                        max_length=30,
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        blank=True, help_text="Of the change, which then stops it no more.", max_length=64
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("actor", models.CharField(max_length=160)),
            ],
        ),
        migrations.CreateModel(
            name="OrderWord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.CharField(max_length=40)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="packages_app.order"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["word", "owner"], name="orderword_start", opclasses=["varchar_pattern_ops", "int8_ops"]
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="PackageWord",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("word", models.CharField(max_length=40)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="packages_app.package"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        fields=["word", "owner"],
                        name="packageword_start",
                        opclasses=["varchar_pattern_ops", "int8_ops"],
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Shop",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60, unique=True, verbose_name="name")),
                ("kind", models.CharField(max_length=30, verbose_name="kind")),
                (
                    "url",
                    models.CharField(
                        max_length=500, validators=[labels.validators.BaseURLValidator()], verbose_name="URL"
                    ),
                ),
                ("key", labels.encryption.EncryptedTextField(blank=True, verbose_name="key")),
                ("secret", labels.encryption.EncryptedTextField(blank=True, verbose_name="secret")),
                (
                    "poll_s",
                    models.FloatField(
                        default=60,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                        verbose_name="time between syncs (s)",
                    ),
                ),
                (
                    "settle_s",
                    models.FloatField(
                        default=60,
                        help_text="How long after an unclear reply the shop is trusted to show whether it got the tracking.",
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                        verbose_name="settle time (s)",
                    ),
                ),
                (
                    "notify_on",
                    models.CharField(
                        choices=[
                            ("bought", "When the label is bought"),
                            ("printed", "When the label is printed"),
                            ("shipped", "When its handover is closed"),
                        ],
                        default="printed",
                        max_length=10,
                        verbose_name="send tracking",
                    ),
                ),
                (
                    "test",
                    models.BooleanField(
                        default=False, help_text="It may be told of test labels.", verbose_name="test shop"
                    ),
                ),
                (
                    "paused",
                    models.BooleanField(
                        default=False, help_text="Nothing is read from it or sent to it.", verbose_name="paused"
                    ),
                ),
            ],
            options={
                "verbose_name": "shop",
                "verbose_name_plural": "shops",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="ShopSync",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created at")),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, null=True, verbose_name="next try"
                    ),
                ),
                ("lease", models.UUIDField(null=True)),
                ("tries", models.PositiveIntegerField(default=0, verbose_name="tries")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                (
                    "shop",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sync",
                        to="packages_app.shop",
                        verbose_name="shop",
                    ),
                ),
                ("succeeded_at", models.DateTimeField(null=True, verbose_name="last good sync")),
                ("failing_since", models.DateTimeField(null=True, verbose_name="failing since")),
            ],
            options={
                "verbose_name": "shop sync",
                "verbose_name_plural": "shop syncs",
            },
        ),
        migrations.CreateModel(
            name="SyncedOrder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "shop",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="packages_app.shop",
                    ),
                ),
                ("external_id", models.CharField(max_length=150)),
                (
                    "order",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="synced",
                        to="packages_app.order",
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                (
                    "is_watched",
                    models.BooleanField(help_text="The shop has not ended it, so it is read in every round."),
                ),
            ],
            options={
                "indexes": [
                    models.Index(condition=models.Q(("is_watched", True)), fields=["shop"], name="synced_order_watched")
                ],
                "constraints": [models.UniqueConstraint(fields=("shop", "external_id"), name="synced_order_once")],
            },
        ),
        migrations.CreateModel(
            name="TrackingNotice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="created at")),
                (
                    "due_at",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, null=True, verbose_name="next try"
                    ),
                ),
                ("lease", models.UUIDField(null=True)),
                ("tries", models.PositiveIntegerField(default=0, verbose_name="tries")),
                ("last_error", models.TextField(blank=True, verbose_name="last error")),
                (
                    "synced",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notice",
                        to="packages_app.syncedorder",
                    ),
                ),
                (
                    "shop",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="packages_app.shop",
                        verbose_name="shop",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sent", "Sent"),
                            ("not_sent", "Nothing to send"),
                            ("refused", "Refused"),
                        ],
                        default="waiting",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=0, help_text="Goes up when its labels change.")),
                (
                    "numbers",
                    models.JSONField(default=list, help_text="The tracking numbers that the shop has, or may have."),
                ),
                ("unclear_timer", models.JSONField(help_text="Runs while a write may still take effect.", null=True)),
                ("unclear_for_s", models.FloatField(default=0)),
                (
                    "awaits_completion",
                    models.BooleanField(
                        default=False,
                        help_text="Its order was unpaid or held when it was sent.",
                        verbose_name="awaits completion",
                    ),
                ),
                (
                    "waiting_since",
                    models.DateTimeField(default=django.utils.timezone.now, help_text="When it last began to wait."),
                ),
                ("sent_at", models.DateTimeField(null=True, verbose_name="sent")),
            ],
            options={
                "verbose_name": "tracking notice",
                "verbose_name_plural": "tracking notices",
                "indexes": [models.Index(fields=["state", "id", "shop"], name="notice_by_state")],
            },
        ),
    ]
