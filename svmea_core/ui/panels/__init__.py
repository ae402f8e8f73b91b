"""The widgets of the Panels page."""
