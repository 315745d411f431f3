"""The dialog games in the runner, with both controls, the Gricean measures and the report."""

import numpy as np
import pytest

from cards_bench import read_run
from cards_env import BatchAgent, encode, make_agent


class Agreeable(BatchAgent):
    """Describes as `truthful` does, and answers every question with yes."""

    def act_batch(self, observations, live):
        description = make_agent("truthful", self.game, self.seat).act_batch(observations, live)
        return np.where(self.game.questions_asked(observations)[:, None] > 0, encode("yes"), description)


class Curious(BatchAgent):
    """Asks every question that it may, and then picks the first object."""

    def act_batch(self, observations, live):
        return ["the red one?" if left else 0 for left in self.game.questions_left(observations)]


def test_a_description_is_judged_as_it_is_alone_and_questions_and_answers_are_not(cli, tmp_path):
    team = f"{__name__}:Agreeable,{__name__}:Curious"
    common = "ColorDialog-v0", "--team", team, "--episodes", 40, "--jobs", 1
    assert cli("run", *common, "--out", "asked").status == 0
    assert cli("run", *common, "--out", "alone", "-o", "questions=0", "--channel", "open").status == 0
    asked, alone = (read_run(tmp_path / name) for name in ("asked", "alone"))
    rows = asked.episodes
    assert rows["reward"].tolist() == pytest.approx((rows["success"] - 0.2).tolist())
    assert set(rows["messages_0"]) == {3} and set(rows["messages_1"]) == {2}
    assert rows[["true_0", "bits_0"]].equals(alone.episodes[["true_0", "bits_0"]])
    speaker, listener = asked.maxims.to_dict("records")
    assert speaker["quality"] == pytest.approx(rows["true_0"].mean()) and speaker["quality"] > 0.5
    assert np.isnan([listener["quality"], listener["bits"]]).all()
    assert cli("report", "asked").status == 0
    assert "the red one?" in (tmp_path / "asked" / "report.html").read_text()
