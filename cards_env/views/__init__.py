"""Thin adapters from a `Batch` to each library's interface. They hold no rule."""
