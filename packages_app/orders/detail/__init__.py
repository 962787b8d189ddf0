"""One order, as a page and as the side panel of the list."""
