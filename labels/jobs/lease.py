"""How long a process may hold a piece of work before another may take it."""

from datetime import timedelta

# Short, so that a dead process frees its work quickly. A live one renews the lease several times before it ends.
LEASE = timedelta(seconds=10)
RENEW_EVERY_S = 2.5
