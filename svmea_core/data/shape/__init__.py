"""From an export to one row a patient: pivot, join, visits and conditions."""
