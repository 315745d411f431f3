import numpy as np
import pytest
import torch
from gymnasium import spaces

import cards_env
from cards_agents.rl.features import CardsExtractor, CountsExtractor, ListenerExtractor, SpeakerExtractor
from cards_agents.rl.words import TextReader, hash_words
from cards_env import encode

REFERENCE = ["ColorReference-v0", "GridReference-v0"]


def buckets(text):
    return hash_words(encode([text]))[:, 1:].tolist()


def tensors(observations):
    return {key: torch.from_numpy(array).float() for key, array in observations.items()}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", []),
        ("  Dark   BLUE ", ["dark", "blue"]),
        ("blue-green, 2nd\nrow", ["blue", "-", "green", ",", "2", "nd", "\n", "row"]),
        ("più blu", ["più", "blu"]),
        ("深蓝ok", ["深", "蓝", "ok"]),
    ],
)
def test_text_splits_into_words(text, words):
    assert [len(buckets(word)) for word in words] == [1] * len(words)
    assert buckets(text) == [buckets(word)[0] for word in words]


def test_forms_of_a_word_share_a_stem_or_an_ending():
    green, greenish, bluish = buckets("green greenish bluish")
    assert np.equal(green, greenish).tolist() == [False, True, False]
    assert np.equal(greenish, bluish).tolist() == [False, False, True]


def test_a_message_reads_the_same_in_any_company():
    torch.manual_seed(0)
    reader = TextReader(16)
    noise = np.random.default_rng(0).integers(256, size=(2, 512), dtype=np.uint8)
    messages = torch.from_numpy(np.vstack([encode(["not red", "", "red not", "a" * 512]), noise]))
    together = reader(messages)
    for index, message in enumerate(messages):
        torch.testing.assert_close(reader(message[None]).vectors, together.vectors[together.message == index])
    totals = together.total(together.vectors, 6)
    assert not totals[1].any() and not torch.allclose(totals[0], totals[2])


def test_counts_by_hand():
    space = spaces.Dict(
        action_mask=spaces.Box(0, 1, (2,), np.int8),
        counts=spaces.Box(0, np.array([1, 3]), dtype=np.uint8),
        level=spaces.Box(-2, 2, (1,)),
        speed=spaces.Box(-np.inf, np.inf, (1,)),
    )
    seen = {"action_mask": [[1.0, 1]], "counts": [[1.0, 2]], "level": [[1.0]], "speed": [[-7.0]]}
    features = CountsExtractor(space)({key: torch.tensor(value) for key, value in seen.items()})
    assert features.tolist() == [[1, 1, 1, 0, 0.75, -7]]


def test_cards_facts_by_hand():
    game = cards_env.make_game("Cards-v0", regions=2)
    # Region, searched and found: new here; searched in vain; with the card; has left the card.
    sights = torch.tensor([[1.0, 0, 0, 1, 0, 0], [0, 1, 0, 1, 0, 0], [0, 1, 0, 1, 0, 1], [1, 0, 0, 1, 0, 1]])
    extractor = CardsExtractor(game.observation_space("player_0"), game.fields)
    features = extractor({"observation": torch.cat([sights, torch.zeros(4, 15)], 1)})
    assert features.shape[1] == extractor.features_dim
    assert features[:, -3:].tolist() == [[-1, -1, -1], [1, -1, -1], [1, 1, 1], [-1, -1, 1]]


@pytest.mark.parametrize("name", REFERENCE)
def test_moving_the_objects_moves_the_listeners_scores_and_leaves_the_speakers_features(name):
    torch.manual_seed(0)
    batch, order = cards_env.make_batch(name, 4), [2, 0, 1]
    batch.reset(0)
    seen = batch.step({"speaker_0": ["top left is blue"] * 4})[0]
    speaker, listener = tensors(seen["speaker_0"]), tensors(seen["listener_0"])

    def moved(observations):
        return observations | {"objects": observations["objects"].view(4, 3, -1)[:, order].flatten(1)}

    listen = ListenerExtractor(batch.game.observation_space("listener_0"))
    assert listen(listener)[:, :3].std() > 1e-3
    torch.testing.assert_close(listen(moved(listener))[:, :3], listen(listener)[:, order])
    speak = SpeakerExtractor(batch.game.observation_space("speaker_0"))
    torch.testing.assert_close(speak(moved(speaker) | {"target": speaker["target"][:, order]}), speak(speaker))


@pytest.mark.parametrize(("game", "objects"), [("ColorReference-v0", 9), ("GridReference-v0", 2), ("GridDialog-v0", 6)])
def test_the_listener_scores_any_number_of_objects_alike_in_every_position(game, objects):
    space = cards_env.make_game(game, objects=objects).observation_space("listener_0")
    space.seed(0)
    extractor = ListenerExtractor(space)
    seen = {key: torch.tensor(value, dtype=torch.float32)[None] for key, value in space.sample().items()}
    turned = seen | {"objects": seen["objects"].view(1, objects, -1).flip(1).flatten(1)}
    features = extractor(seen)
    assert features.shape == (1, extractor.features_dim) and features[0, :objects].std() > 0
    assert torch.allclose(extractor(turned)[:, :objects].flip(1), features[:, :objects], atol=1e-3)
