"""Cards-v0 and CardsMaze-v0: the search for one card."""
