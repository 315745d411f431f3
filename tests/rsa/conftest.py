import numpy as np
import pytest

from cards_env.reference import Corpus, sample_contexts

HUES = ["红色", "黄色", "绿色", "青色", "蓝色", "紫色"]


@pytest.fixture(scope="session")
def toy():
    """Games in Chinese whose speaker names the hue of the target's first cell, in far contexts."""
    n = 720
    colors, target = sample_contexts("color", n, seed=0, condition="far")
    objects = colors[:, :, None].repeat(9, axis=2)
    rows = np.arange(n)
    return Corpus(
        texts=[HUES[(hue + 30) // 60 % 6] for hue in colors[rows, target, 0]],
        objects=objects,
        target=target,
        clicked=target,
        condition=rows % 3,
        game_ids=(rows // 10).astype(str),
        round_numbers=rows % 10,
        kind=np.where(rows // 60 % 3, "color", "grid"),
        split=np.array(["train"] * 4 + ["dev", "test"])[rows // 10 % 6],
    )
