"""Times every view of this checkout beside another's, in turns: python scripts/compare_speed.py OTHER [VIEW ...]

A cell is our rate over the other's, as the median of the turns. Each checkout runs in a process of its own.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

SECONDS, TURNS = 0.02, 9
COLUMNS = [("parallel", 1), ("AEC", 1), ("Gymnasium", 1)]
COLUMNS += [(view, games) for view in ("batch", "vector", "SB3") for games in (1, 64, 4096)]


def serve() -> None:
    from cards_bench.speed import loops, timing

    settings, last = loops.settings(), None
    print(*(f"{setting.game},{setting.channel}" for setting in settings), flush=True)
    for line in sys.stdin:
        if line != last:
            number, view, games = line.split()
            last, loop = line, (loops.ONE_GAME | loops.MANY_GAMES)[view](settings[int(number)], int(games))
            timing.run_for(loop, 0, 1), next(loop), timing.run_for(loop, SECONDS, 4)
        print(timing.run_for(loop, SECONDS, 4).rate, flush=True)


def start(checkout: Path) -> subprocess.Popen:
    path = os.pathsep.join(str(checkout / folder) for folder in ("", "agents", "benchmarks"))
    environment = os.environ | {"PYTHONPATH": path, "OMP_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-P", __file__], env=environment, text=True, **pipes)


def rate(process: subprocess.Popen, *request: object) -> float:
    print(*request, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def compare(other: Path, views: list[str]) -> None:
    columns = [column for column in COLUMNS if not views or column[0] in views]
    with start(Path(__file__).resolve().parent.parent) as ours, start(other.resolve()) as theirs:
        our_settings, their_settings = (process.stdout.readline().split() for process in (ours, theirs))
        print("| game |", " | ".join(f"{view} {games:,}" for view, games in columns), "|")
        print("| --- |" + " ---: |" * len(columns))
        for setting in (setting for setting in our_settings if setting in their_settings):
            mine, yours = our_settings.index(setting), their_settings.index(setting)
            ratios = [
                statistics.median(rate(ours, mine, *column) / rate(theirs, yours, *column) for _ in range(TURNS))
                for column in columns
            ]
            print(f"| {setting.replace(',', ', ')} |", " | ".join(f"{ratio:.2f}" for ratio in ratios), "|", flush=True)


if __name__ == "__main__":
    compare(Path(sys.argv[1]), sys.argv[2:]) if sys.argv[1:] else serve()
