"""The schema on which the Shopify stand-in executes, and what a query may cost."""

import gzip
import json
from functools import cache
from pathlib import Path

import graphql

from packages_app.shops.connectors.shopify.operations import API_VERSION

# Shopify's own, which is not ours to ship.
REAL = Path(__file__).parents[5] / f"shared/shops/data/shopify-admin_{API_VERSION}.json.gz"


@cache
def small_schema():
    return graphql.build_schema(Path(__file__).with_name("shopify.graphql").read_text())


@cache
def schema():
    if not REAL.exists():
        return small_schema()
    return graphql.build_client_schema(json.loads(gzip.decompress(REAL.read_bytes()))["data"], assume_valid=True)


@cache
def checked(query):
    document = graphql.parse(query)
    return document, graphql.validate(schema(), document)


def requested_cost(document, variables):
    """A point for each object of the largest possible reply, and two for each connection."""
    operation, *fragments = document.definitions
    by_name = {fragment.name.value: fragment for fragment in fragments}

    def cost(node):
        if isinstance(node, graphql.FragmentSpreadNode):
            node = by_name[node.name.value]
        if not node.selection_set:
            return 0
        inside = sum(map(cost, node.selection_set.selections))
        if not isinstance(node, graphql.FieldNode):
            return inside
        given = {
            each.name.value: graphql.value_from_ast_untyped(each.value, variables) for each in node.arguments or ()
        }
        if "first" in given:
            return 2 + given["first"] * inside
        return 0 if node.name.value == "pageInfo" else len(given.get("ids", "1")) * (1 + inside)

    return cost(operation)
