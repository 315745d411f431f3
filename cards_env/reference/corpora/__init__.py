"""The games that people played: fetching and reading them."""
