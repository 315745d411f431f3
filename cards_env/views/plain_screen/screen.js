import { chips, element } from "/static/dom.js";

// A game with no screen of its own is played through its text view.
export default function plain(root, send) {
  const $ = (selector) => root.querySelector(selector);
  return {
    show({ view, end, partner, myTurn, outcome }) {
      $(".rules").textContent = view.rules;
      $("pre").textContent = view.text;
      $(".legal").textContent = view.legal ?? (view.moves.length ? "Click a move, or send a message." : "Send a message.");
      $(".draft").placeholder = view.legal ? "Your move…" : "Your message…";
      $(".seen").hidden = !view.picture || !!end;
      if (view.picture) $(".seen").src = view.picture;
      $("pre").hidden = $(".playing").hidden = !!end;

      const lines = view.history.map(({ mine, text }) => {
        const line = element("li", mine ? "mine" : "theirs");
        line.append(element("p", "", text), element("small", "", mine ? "you" : partner));
        return line;
      });
      $(".chat").replaceChildren(...lines);
      $(".chat").scrollTop = $(".chat").scrollHeight;
      chips($(".chips"), view.moves, send);
      for (const button of $(".chips").children) button.disabled = !myTurn;
      if (myTurn) $(".draft").focus({ preventScroll: true });

      const frames = (end?.frames ?? []).map((src, step) => Object.assign(element("img"), { src, alt: `Step ${step}` }));
      $(".frames").replaceChildren(...frames);
      if (!end) return "Your move.";
      const result = end.won ? "You won together" : "You lost this one";
      return result + { success: ".", moves: end.won ? ` in ${end.moves} moves.` : ".", reward: `, with a reward of ${end.reward}.` }[outcome];
    },
  };
}
