"""Which fields of the provider's admin page apply to each kind of provider."""

from labels import adapter_registry
from labels.admin.provider_settings import setting_fields

_NETWORK_FIELDS = {
    *("url", "new_key", "remove_key", "same_account", "mirrors", "fallback", "fallback_after_s"),
    *("max_price", "max_daily_spend", "quote_tolerance_percent"),
    *("timeout_s", "max_concurrency", "rate_per_second", "failures_to_open", "give_up_after_s"),
}


def unused_fields(kind: str) -> set[str]:
    """The fields that only other kinds use. For an empty `kind`, every field that depends on the kind."""
    used = {name: _used_fields(name) for name in adapter_registry.kinds()}
    return set().union(*used.values()) - used.get(kind, set())


def _used_fields(kind: str) -> set[str]:
    adapter = adapter_registry.adapter_for(kind)
    return {
        *adapter.own_settings,
        *(field.form_name for field in setting_fields(kind)),
        *({"gs1_prefix"} if adapter.offline else _NETWORK_FIELDS),
    }
