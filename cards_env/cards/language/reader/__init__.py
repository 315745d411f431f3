"""The one reader of English for Cards, the maze and SixCards: tokens, senses, mentions, clauses and statements."""
