"""Whether a panel should replace today's practice, and for whom it fails."""
