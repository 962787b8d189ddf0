"""How long personal data is kept, and erasing it."""
