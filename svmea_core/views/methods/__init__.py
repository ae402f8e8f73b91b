"""For a statistician: other methods on the same patients, how the study was done, its limits."""
