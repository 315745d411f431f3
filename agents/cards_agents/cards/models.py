"""The paper's two POMDPs. A player knows its own region, so that is the node, and beliefs range over the rest."""

from collections.abc import Callable
from functools import reduce
from operator import matmul

import numpy as np
from scipy import sparse

from cards_agents.cards.recipes import Recipe, game_key, load
from cards_agents.pomdp import Guide, Model, Node, Outcome, Policy, Settings, Start, solve
from cards_agents.pomdp.graph import Graph, evaluate
from cards_env.cards.search.game import WIN, CardsGame
from cards_env.files.storage import Arrays

REVISION = 4  # of the models and the solver: raise it when a change gives other policies
DISCOUNT = 0.95
LISTENER_WALKS, DIALOG_WALKS = 8000, 1200


def listener_policy(game: CardsGame) -> Policy:
    return _evaluated(listener_recipe(game), listener_model, game)


def dialog_policy(game: CardsGame) -> Policy:
    return _evaluated(dialog_recipe(game), dialog_model, game)


def listener_recipe(game: CardsGame) -> Recipe:
    return _solving("ListenerBot", listener_model, game, LISTENER_WALKS)


def dialog_recipe(game: CardsGame) -> Recipe:
    return _solving("DialogBot", dialog_model, game, DIALOG_WALKS)


def _solving(name: str, model: Callable[[CardsGame], Model], game: CardsGame, walks: int) -> Recipe:
    """For the policy graph, which is small enough to ship."""

    def compute() -> Arrays:
        return solve(model(game), walks=walks, title=f"Solving {name}'s policy, once").graph._asdict()

    key = game_key(game, name, REVISION, DISCOUNT, WIN, Settings(), LISTENER_WALKS, walks)
    return Recipe(f"{name.lower()}-graph", key, compute)


def _evaluated(graph: Recipe, model: Callable[[CardsGame], Model], game: CardsGame) -> Policy:
    def compute() -> Arrays:
        return evaluate(model(game), Graph(**load(graph))).to_arrays()

    return Policy.from_arrays(load(Recipe("alpha-vectors", graph.key, compute)))


def listener_model(game: CardsGame) -> Model:
    """Section 4. The hidden state is the card's region c, and finding the card ends the episode."""
    world, regions = game.world, game.regions
    unchanged = (sparse.eye_array(regions),)
    nodes = []
    for here in range(regions):
        beside = world.adjacent[here].nonzero()[0]
        rewards = np.full((len(beside) + 1, regions), game.move_reward, np.float32)
        rewards[-1, here] = WIN
        outcomes = [Outcome(choice, there, unchanged) for choice, there in enumerate(beside)]
        outcomes.append(Outcome(len(beside), here, (_only(np.arange(regions) != here),)))
        nodes.append(Node(np.append(beside, game.search), rewards, outcomes, advised=True))
    starts = [Start(here, world.prior, world.prior[here]) for here in range(regions)]
    return Model(nodes, starts, DISCOUNT, game.likelihood)


class Partner:
    """DialogBot's model of its partner: in region p̄, acting as if the card were surely in c̄, while it is in c.

    `kernel(m)` is the chain over (c, p̄, c̄) in a move on which DialogBot says m, or nothing, as a product of factors.
    The partner steps towards c̄, or searches it. If the card is not there it draws another c̄, and if it is there it
    stays for good. Its c̄ is one sample from its belief: on hearing σ it keeps c̄ with probability
    Pr(σ | c̄) / max Pr(σ | ·), and otherwise draws c̄ from its prior times Pr(σ | ·), which is Bayes' rule.
    """

    def __init__(self, game: CardsGame) -> None:
        world, regions = game.world, game.regions
        self.game = game
        self.size = regions**3
        self.card, place, self.guess = np.unravel_index(np.arange(self.size), (regions,) * 3)
        self.start = world.prior[self.card] * world.prior[place] * world.prior[self.guess]
        self.has_found = (place == self.card) & (self.guess == self.card)  # or will have, at the end of this move

        nearer = world.adjacent[:, :, None] & (world.hops[None] < world.hops[:, None])  # (p̄, next p̄, c̄)
        state, ahead = np.nonzero(nearer[place, :, self.guess])
        walks = self._matrix(
            1 / nearer.sum(1)[place[state], self.guess[state]], state, state + (ahead - place[state]) * regions
        )
        wrong = ((place == self.guess) & ~self.has_found).nonzero()[0]
        state, other = np.nonzero(self.guess[wrong, None] != np.arange(regions))
        state = wrong[state]
        redraws = self._matrix(np.full(len(state), 1 / (regions - 1)), state, state + other - self.guess[state])
        self._moves, self._stays = walks + redraws, _only(self.has_found)

    def kernel(self, message: int | None) -> tuple[sparse.csr_array, ...]:
        if message is None:
            return (sparse.csr_array(self._stays + self._moves),)
        regions, likelihood = self.game.regions, self.game.likelihood[message]
        keeps, posterior = likelihood / likelihood.max(), likelihood
        each_place = sparse.eye_array(regions**2)  # of (c, p̄)
        kept = self._stays + self._moves @ sparse.diags_array(keeps[self.guess])
        dropped = self._moves @ sparse.kron(each_place, (1 - keeps)[:, None])
        drawn = sparse.kron(each_place, (posterior / posterior.sum())[None])
        return sparse.hstack([kept, dropped], "csr"), sparse.vstack([sparse.eye_array(self.size), drawn], "csr")

    def _matrix(self, values: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((values, (rows, columns)), (self.size, self.size))


def dialog_model(game: CardsGame) -> Model:
    """Section 5. Node r is searching in region r, over (c, p̄, c̄). Node regions + r has found the card, over (p̄, c̄).

    Winning ends the episode, so a belief also takes in that the game is still going on. ListenerBot's searches guide
    the solver, which would otherwise settle early on one route for every start.
    """
    world, regions, partner = game.world, game.regions, Partner(game)
    kernels = [partner.kernel(message) for message in (None, *range(len(game.messages)))]
    silent, *speech = kernels
    stationary = np.arange(game.search, game.first_message + len(speech))
    searching, waiting = [], []
    for here in range(regions):
        beside, with_card = world.adjacent[here].nonzero()[0], partner.card == here
        wins = partner.has_found & with_card
        rewards = np.full((len(beside) + len(stationary), partner.size), game.move_reward, np.float32)
        rewards[len(beside), wins] = WIN
        going_on = _only(~wins)
        outcomes = [
            *(Outcome(choice, there, silent) for choice, there in enumerate(beside)),
            Outcome(len(beside), here, (_only(~with_card) @ silent[0],)),
            Outcome(len(beside), regions + here, ((going_on @ silent[0])[:, with_card],)),
            *(Outcome(len(beside) + 1 + message, here, say) for message, say in enumerate(speech)),
        ]
        searching.append(Node(np.append(beside, stationary), rewards, outcomes, advised=True))

        blocks = [reduce(matmul, kernel, going_on[with_card])[:, with_card] for kernel in kernels]
        rewards = np.tile(np.where(wins[with_card], WIN, game.move_reward), (len(stationary), 1))
        outcomes = [Outcome(choice, regions + here, (block,)) for choice, block in enumerate(blocks)]
        waiting.append(Node(stationary, rewards, outcomes))
    starts = [Start(here, partner.start, world.prior[here]) for here in range(regions)]
    guide = Guide(listener_policy(game), partner.card)
    return Model(searching + waiting, starts, DISCOUNT, game.likelihood[:, partner.card], guide)


def _only(states: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(1.0 * states))
