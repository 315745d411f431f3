"""The players of the reference games that learned nothing."""
