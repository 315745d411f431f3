"""Listeners and speakers for the reference games, in the Rational Speech Acts framework. See docs/rsa.md."""
