"""How fast the games run: through every view, beside every partner, and against other libraries."""
