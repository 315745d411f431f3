"""The one reader of English for Cards, the maze and SixCards: tokens, then mentions, clauses and statements."""
