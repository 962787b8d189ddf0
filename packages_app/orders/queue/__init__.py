"""The Orders list: finding orders, selecting them, and acting on many at once."""
