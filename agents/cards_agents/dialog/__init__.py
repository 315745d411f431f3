"""Asking and answering in the reference games, for any listener and speaker."""
