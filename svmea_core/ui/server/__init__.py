"""What the server holds and guards for each visitor."""
