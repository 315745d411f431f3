"""What is said about a board, and what it means."""
