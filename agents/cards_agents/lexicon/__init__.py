"""`lexicon`: a listener and speaker made of a grammar and a table of word meanings, with no neural network."""
