"""Live shops: orders in, tracking back."""
