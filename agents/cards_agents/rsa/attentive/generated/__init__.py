"""Training rounds that are true by construction, in colours of any lightness and among any number of objects."""
