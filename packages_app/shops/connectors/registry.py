"""Find connectors through the `labelkeep.shops` entry point, so that any package can add one."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from labels.providers.errors import AccountTrouble
from packages_app.shops.connectors.base import Connector


@cache
def kinds() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group="labelkeep.shops")}


def connector_for(kind: str) -> type[Connector]:
    if kind not in kinds():
        raise AccountTrouble(f"No connector for “{kind}” is installed.")
    connector: type[Connector] = kinds()[kind].load()
    return connector
