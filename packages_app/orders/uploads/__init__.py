"""The way from a file to the queue: its columns, its import, its preview, and taking it back."""
