from labelkeep.cli.commands import main

__all__ = ["main"]
