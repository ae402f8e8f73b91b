"""Prices, in whole cents."""

RECORDS = {
    "Tariff": "prices fees currency",
    "Price": "cents group status needs bundle",
}
