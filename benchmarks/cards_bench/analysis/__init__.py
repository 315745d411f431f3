"""From rows to measures, intervals, verdicts and tables."""
