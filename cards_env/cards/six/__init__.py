"""SixCards, the game that people played in the Cards corpus (Potts 2012): collect six consecutive cards of one suit."""
