"""SixCards for people and language models: as a picture, in words, and on the play page."""
