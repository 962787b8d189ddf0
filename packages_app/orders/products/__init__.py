"""What is known of each SKU."""
