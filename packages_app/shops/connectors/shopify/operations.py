"""Every query and mutation that is sent to Shopify.

Shopify refuses a query whose largest possible reply costs over 1,000 points, so the first pages are small. The few
orders that have more are read on with queries of their own.
"""

API_VERSION = "2026-10"
ORDERS_PER_QUERY = 10

_LINES = """
fragment Lines on FulfillmentOrderLineItemConnection {
  pageInfo { hasNextPage endCursor }
  nodes {
    id sku productTitle variantTitle remainingQuantity requiresShipping
    weight { value unit }
    lineItem { id discountedUnitPriceAfterAllDiscountsSet { shopMoney { amount currencyCode } } }
  }
}"""

_FULFILLMENT_ORDERS = """
fragment FulfillmentOrders on FulfillmentOrderConnection {
  pageInfo { hasNextPage endCursor }
  nodes {
    id status fulfillBy
    supportedActions { action }
    deliveryMethod { methodType presentedName }
    assignedLocation { name location { id } }
    lineItems(first: 4) { ...Lines }
  }
}"""

SHOP = "query Shop { shop { name } currentAppInstallation { accessScopes { handle } } }"

LATEST_ORDERS = (
    "query LatestOrders($first: Int!) { orders(first: $first, sortKey: ID, reverse: true) { nodes { id } } }"
)

LATEST_CHANGES = (
    "query LatestChanges { orders(first: 100, sortKey: UPDATED_AT, reverse: true) { nodes { id updatedAt } } }"
)

OPEN_WORK = """
query OpenWork($after: String) {
  fulfillmentOrders(first: 250, after: $after, sortKey: ID) { pageInfo { hasNextPage endCursor } nodes { orderId } }
}"""

ORDERS = (
    """
query Orders($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on Order {
      id name test note tags email phone createdAt cancelledAt displayFinancialStatus paymentGatewayNames
      risk { recommendation }
      shippingAddress { name company address1 address2 city provinceCode zip countryCodeV2 phone }
      localizedFields(first: 3, countryCodes: [BR]) { nodes { key value } }
      fulfillments {
        id status createdAt updatedAt requiresShipping location { id } trackingInfo { company number url }
      }
      fulfillmentOrders(first: 2) { ...FulfillmentOrders }
    }
  }
}"""
    + _FULFILLMENT_ORDERS
    + _LINES
)

MORE_FULFILLMENT_ORDERS = (
    """
query MoreFulfillmentOrders($id: ID!, $after: String) {
  parent: order(id: $id) { page: fulfillmentOrders(first: 10, after: $after) { ...FulfillmentOrders } }
}"""
    + _FULFILLMENT_ORDERS
    + _LINES
)

MORE_LINES = (
    """
query MoreLines($id: ID!, $after: String) {
  parent: fulfillmentOrder(id: $id) { page: lineItems(first: 50, after: $after) { ...Lines } }
}"""
    + _LINES
)

CREATE_FULFILLMENT = """
mutation CreateFulfillment($fulfillment: FulfillmentInput!) {
  result: fulfillmentCreate(fulfillment: $fulfillment) { fulfillment { id } userErrors { message } }
}"""

UPDATE_TRACKING = """
mutation UpdateTracking($id: ID!, $tracking: FulfillmentTrackingInput!, $notify: Boolean!) {
  result: fulfillmentTrackingInfoUpdate(fulfillmentId: $id, trackingInfoInput: $tracking, notifyCustomer: $notify) {
    fulfillment { id }
    userErrors { message }
  }
}"""

CANCEL_FULFILLMENT = """
mutation CancelFulfillment($id: ID!) {
  result: fulfillmentCancel(id: $id) { fulfillment { id } userErrors { message } }
}"""
