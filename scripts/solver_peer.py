"""Runs under the peer's interpreter: pomdp-toolkit's Perseus, as JSON. Arguments: FILE DISCOUNT SECONDS.

It has no time limit, so each setting goes on from its last value function, with more beliefs, until its time is up.
The answer is the best value that it reached at any time, and when.
"""

import json
import sys
import time

from pomdp_toolkit import POMDPParser
from pomdp_toolkit.solvers import Perseus

SETTINGS = ((20, 5), (100, 10))  # new beliefs for each expansion, and backups after it

model, discount, seconds = POMDPParser.parse(sys.argv[1]), float(sys.argv[2]), float(sys.argv[3])
runs = []
for growth, passes in SETTINGS:
    values, expansions, began = None, 1, time.process_time()
    while time.process_time() - began < seconds:
        values, _ = Perseus.solve(
            model, expansions, passes, growth, initial_value_function=values, gamma=discount, rng=expansions,
            history_tracking_level=0, print_progress=False, print_stats=False,
        )  # fmt: skip
        runs.append((float((values.alpha_vector_array @ model.start_probabilities).max()), time.process_time() - began))
        expansions += 1
print(json.dumps(max(runs, key=lambda run: (run[0], -run[1]))))
