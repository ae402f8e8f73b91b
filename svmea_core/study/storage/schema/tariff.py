"""Prices, in whole cents."""

RECORDS = {
    "Tariff": "prices fees currency together -notices",
    "Price": "cents group status needs bundle",
}
