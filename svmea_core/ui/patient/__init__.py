"""The widgets of the Patient page."""
