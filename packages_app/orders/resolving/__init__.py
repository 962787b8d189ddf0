"""How an order would be shipped: its weight, box and service, and what stands in its way."""
