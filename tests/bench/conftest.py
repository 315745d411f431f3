import pytest

AGENTS = '''
import os, random, time

import numpy as np

from cards_env import CannotPlay


class Mine:
    def __init__(self, game, seat):
        self.space = game.action_space(seat)

    def reset(self, rng):
        print("chatter on standard output")

    def act(self, observation):
        return self.space.sample() if random.random() < 0.9 else np.zeros(self.space.shape, int)


class Second(Mine):
    def __init__(self, game, seat):
        if seat != game.seats[1]:
            raise CannotPlay("Second takes the second seat.")
        super().__init__(game, seat)


class Faulty(Mine):
    """Goes wrong in episode 2, since an instance is built for each episode in order."""

    built = 0

    def reset(self, rng):
        self.number, Faulty.built = Faulty.built, Faulty.built + 1

    def act(self, observation):
        return self.fault() if self.number == 2 and not os.path.exists("mended") else 0


class Raises(Faulty):
    def fault(self):
        return 1 / 0


class Hangs(Faulty):
    def fault(self):
        time.sleep(600)


class Dies(Faulty):
    def fault(self):
        os._exit(7)


class Illegal(Faulty):
    def fault(self):
        return 99


class Fraction(Faulty):
    def fault(self):
        return 1.5


class Unbuildable(Mine):
    def __init__(self, game, seat):
        raise KeyError("weights")


class Unseeded(Mine):
    def act(self, observation):
        return np.random.default_rng().integers(self.space.n)


class Armless:
    def __init__(self, game, seat): ...

    def reset(self, rng): ...
'''


@pytest.fixture
def cli(cli, tmp_path):
    """The command, in a folder that has an `agents.py` of its own."""
    (tmp_path / "agents.py").write_text(AGENTS)
    return cli
