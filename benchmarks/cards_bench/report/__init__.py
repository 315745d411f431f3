"""A run as a page, and as tables in Markdown and LaTeX."""
