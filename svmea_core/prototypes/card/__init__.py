"""The points card: the prototypes in a form that can be added up by hand."""
