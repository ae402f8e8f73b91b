"""Why the model gives its diagnoses: the prototypes, and one patient among them."""
