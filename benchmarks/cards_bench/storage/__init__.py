"""A run's folder, and what makes two runs the same."""
