"""Players of SixCards: `collector`, the silent `solo`, and a telepathic team."""
