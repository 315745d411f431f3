"""The colour and grid reference games of McDowell and Goodman 2019, and the same as conversations."""

from cards_env.reference.corpora.corpus import Corpus, read_corpus
from cards_env.reference.dialog.game import DialogGame
from cards_env.reference.game import ReferenceGame
from cards_env.reference.rules import sample_contexts
from cards_env.text import decode, encode

__all__ = ["Corpus", "DialogGame", "ReferenceGame", "decode", "encode", "read_corpus", "sample_contexts"]
