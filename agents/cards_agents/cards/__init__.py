"""Agents for the Cards games."""
