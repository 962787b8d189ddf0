"""Rules that choose a provider, service, box or sender for an order, or hold it."""
