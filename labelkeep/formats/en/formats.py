DATETIME_FORMAT = "M j, Y, H:i:s"  # Retries are seconds apart.
