"""The widgets of the Data page."""
