"""A practice shop: a real HTTP server that answers as WooCommerce does, and fails on request."""

from labelkeep.sandbox.woocommerce.running import PracticeShop
from labelkeep.sandbox.woocommerce.store import Email, Store

__all__ = ["Email", "PracticeShop", "Store"]
