"""A folder for each kind of shop. A connector only translates."""
