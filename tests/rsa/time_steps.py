"""Times a whole l1 training step, by the fast path and by plain Algorithm 1: `python time_steps.py CORPUS KIND`."""

import resource
import sys
import time

import numpy as np
import plain
import torch

from cards_agents.rsa.checkpoints import SHIPPED, weights
from cards_agents.rsa.mcdowell.language_model import LanguageModel
from cards_agents.rsa.mcdowell.lstm import LstmMeaning
from cards_agents.rsa.objects import features
from cards_agents.rsa.training.batches import POOL, TrainingBatch
from cards_agents.rsa.training.rounds import shuffled
from cards_env.reference import read_corpus


def main(corpus_path, kind):
    torch.set_num_threads(1)
    s0, rng = LanguageModel.load(weights(SHIPPED, "s0", kind)), np.random.default_rng(0)
    rounds = read_corpus(corpus_path, "train", kind)
    model = LstmMeaning.load(weights(SHIPPED, "l1", kind)).train()  # most of a run's steps are of a trained model
    examples = TrainingBatch.of(rounds[rounds.correct], model)
    some = examples.take(rng.permutation(len(examples.target))[:1024])

    def seconds_a_step(source, loss, steps):
        optimizer = torch.optim.Adam(model.parameters(), 0.005, fused=True)
        for step, rows in zip(range(-1, steps), shuffled(len(source.target), 128, rng), strict=False):
            if step == 0:  # after one to warm up
                started = time.process_time()
            optimizer.zero_grad()
            loss(source.take(rows)).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 5.0)
            optimizer.step()
        return (time.process_time() - started) / steps

    def plain_loss(batch):
        objects = features(batch.contexts)
        beliefs = plain.l1(model, torch.from_numpy(batch.tokens), objects, plain.sample(s0, objects, 10))
        return plain.loss(beliefs, batch.target)

    fresh = seconds_a_step(examples, lambda batch: batch.draw(model, s0, 10, rng).loss(model, 8.0), 12)
    started = time.process_time()
    pooled = some.draw(model, s0, POOL, rng)
    pool = (time.process_time() - started) * len(examples.target) / len(some.target)
    fast = seconds_a_step(pooled, lambda batch: batch.redraw(10, rng).loss(model, 8.0), 16)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"fast: {fast:.3f} s a step, after {pool:.0f} s to draw the pool; {peak:.2f} GB at most")
    print(f"fast, drawing afresh for every step: {fresh:.3f} s")
    print(f"plain: {seconds_a_step(examples, plain_loss, 3):.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
