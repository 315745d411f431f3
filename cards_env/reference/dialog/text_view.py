"""The dialog games in words. Each prompt holds the whole conversation."""

import re
from typing import Any

from cards_env.files.storage import Arrays
from cards_env.reference.dialog.game import DialogGame
from cards_env.reference.game import LISTENER, SPEAKER
from cards_env.reference.text_view import ReferenceTextView, quoted

ASK = re.compile(r"^ask\b", re.IGNORECASE)


class DialogTextView(ReferenceTextView):
    game: DialogGame

    def rules(self) -> str:
        questions, cost = self.game.questions, self.game.question_cost
        asking = (
            f"Before it picks, the listener may ask up to {questions} question{'s' * (questions > 1)}, and the speaker "
            f"answers each. Every question costs both players {cost:g} points. "
        )
        return (
            f"{self.who_sees_what()} The speaker describes the target in plain words, and the listener picks a "
            f"{self.noun}. Both get 1 point if it is the target. {asking * bool(questions)}You are the {self.role}."
        )

    def talk(self, observation: Arrays) -> list[str]:
        lines = []
        for turn, text in enumerate(self.game.conversations(observation)):
            seat, verb = (LISTENER, "ask") if turn % 2 else (SPEAKER, "answer" if turn else "say")
            opening = f"You {verb}" if seat == self.seat else f"The {seat.removesuffix('_0')} {verb}s"
            lines.append(quoted(opening, text))
        return lines

    def prompt(self, observation: Arrays) -> str:
        return f"{self.describe(observation)}\n{self.ask(observation)}"

    def legal(self, observation: Arrays) -> str:
        moves = f"Legal moves: {', '.join(self.moves(observation))}"
        if left := self.game.questions_left(observation):
            return f'{moves}, or "ask" and then your question. Questions left: {left}.'
        return f"{moves}. No questions are left."

    def ask(self, observation: Arrays) -> str:
        if self.seat == SPEAKER and self.game.questions_asked(observation):
            return 'Answer in a few words. End your reply with a line of the form "Message: <your words>".'
        return super().ask(observation)

    def action(self, answer: str, observation: Arrays) -> Any:
        if self.seat == SPEAKER:
            return super().action(answer, observation)
        action = super().action(ASK.sub("say", answer), observation)
        return None if isinstance(action, str) and not self.game.questions_left(observation) else action
