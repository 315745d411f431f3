"""GriceBot: a shared search, true words chosen for their hearer, and inference from what was left unsaid."""
