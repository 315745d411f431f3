"""Our listener, which ties words to cells, and our speaker. See docs/attentive.md."""
