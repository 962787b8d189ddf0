"""What every call of the JSON API shares: tokens, errors and limits. Each feature has its own calls."""
