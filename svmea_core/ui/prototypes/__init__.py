"""The widgets of the Prototypes page."""
