"""Section 3.2: log-linear classifiers over a bag of words, one for the domain and one for each literal."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cards_env.cards.language.formula import NOTHING, Formula
from cards_env.files.storage import Arrays

STRENGTH = 30.0  # scikit-learn's C. It is weak enough that one clear word decides, whatever stands round it.
Tokenizer = Callable[[str], list[str]]  # the paper's is `str.split`


class Parser:
    """`weights` is (words + 1, domains + literals), with the bias in its last row."""

    def __init__(self, arrays: Arrays, tokenize: Tokenizer) -> None:
        self.arrays = arrays
        self.tokenize = tokenize
        self.rows = {word: row for row, word in enumerate(arrays["words"].tolist())}

    @cached_property
    def alone(self) -> dict[str, Formula]:
        """The meaning of each word that has one by itself."""
        return {word: formula for word in self.rows if (formula := self.classify([word])) != NOTHING}

    @classmethod
    def train(cls, texts: Sequence[str], formulae: Sequence[Formula], tokenize: Tokenizer) -> "Parser":
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.linear_model import LogisticRegression

        vectorizer = CountVectorizer(analyzer=tokenize, binary=True)
        bags = vectorizer.fit_transform(texts)

        def fit(labels: list) -> np.ndarray:
            """(words + 1, classes), for the sorted classes."""
            if len(set(labels)) == 1:
                return np.append(np.zeros(bags.shape[1]), 1)[:, None]
            model = LogisticRegression(C=STRENGTH, max_iter=1000).fit(bags, labels)
            weights = np.vstack([model.coef_.T, model.intercept_])
            return np.hstack([-weights, weights]) if len(model.classes_) == 2 else weights

        domains = [formula.domain for formula in formulae]
        literals = sorted({literal for formula in formulae for literal in formula.literals})
        columns = [fit([literal in formula.literals for formula in formulae])[:, -1:] for literal in literals]
        arrays = {
            "words": vectorizer.get_feature_names_out().astype(str),
            "domains": np.unique(domains),
            "literals": np.array(literals, str),
            "weights": np.hstack([fit(domains), *columns]),
        }
        return cls(arrays, tokenize)

    def parse(self, text: str) -> Formula:
        return self.classify(self.tokenize(text))

    def classify(self, words: list[str]) -> Formula:
        domains, literals = self.arrays["domains"], self.arrays["literals"]
        known = sorted({self.rows[word] for word in words if word in self.rows})
        scores = self.arrays["weights"][[*known, -1]].sum(0)
        return Formula.of(domains[scores[: len(domains)].argmax()], literals[scores[len(domains) :] > 0])


class ParserScores(NamedTuple):
    """Section 6.1's figures. Precision and recall count literals."""

    phrases: int
    exact: float
    domain: float
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, truths: Sequence[Formula], guesses: Sequence[Formula]) -> "ParserScores":
        pairs = list(zip(truths, guesses, strict=True))
        hits = sum(len(set(truth.literals) & set(guess.literals)) for truth, guess in pairs)
        due, given = (sum(len(formula.literals) for formula in side) for side in (truths, guesses))
        return cls(
            phrases=len(pairs),
            exact=sum(truth == guess for truth, guess in pairs) / len(pairs),
            domain=sum(truth.domain == guess.domain for truth, guess in pairs) / len(pairs),
            precision=hits / max(given, 1),
            recall=hits / max(due, 1),
            f1=2 * hits / max(due + given, 1),
        )


def cross_validate(texts: list[str], formulae: list[Formula], tokenize: Tokenizer, folds: int = 10) -> ParserScores:
    from sklearn.model_selection import KFold

    truths, guesses = [], []
    for train, held_out in KFold(min(folds, len(texts)), shuffle=True, random_state=0).split(texts):
        parser = Parser.train([texts[row] for row in train], [formulae[row] for row in train], tokenize)
        truths += [formulae[row] for row in held_out]
        guesses += [parser.parse(texts[row]) for row in held_out]
    return ParserScores.of(truths, guesses)
