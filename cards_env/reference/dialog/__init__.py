"""The reference games as conversations: the listener may ask before it picks."""
