"""What is known of a SKU. It fills the gaps in an order's items."""

from django.db import models
from django.utils.translation import gettext_lazy as _

MAX_SKU_LENGTH = 200


class Product(models.Model):
    sku = models.CharField(_("SKU"), max_length=MAX_SKU_LENGTH, primary_key=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    weight_g = models.PositiveIntegerField(_("weight of one (g)"), null=True, blank=True)
    hs_code = models.CharField(_("tariff code"), max_length=14, blank=True)
    origin_country = models.CharField(_("country of origin"), max_length=2, blank=True)
    bin = models.CharField(_("bin"), max_length=40, blank=True)
    barcode = models.CharField(_("barcode"), max_length=80, blank=True)

    def __str__(self) -> str:
        return self.sku
