"""The computations on a study, one file a step."""
