"""From a suite to its rows: planning, the referee, workers, and agents in their own processes."""
