"""Who is in the study. These views import neither numba nor scikit-learn."""
