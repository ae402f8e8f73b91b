"""Prices, in whole cents."""

RECORDS = {
    "Tariff": "prices fees currency -notices",
    "Price": "cents group status needs bundle",
}
