"""A person takes a seat, in a page served on loopback."""
