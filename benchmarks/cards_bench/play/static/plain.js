import { chips, element } from "./dom.js";

// A game with no screen of its own is played through its text view.
export function plain(root, send) {
  const $ = (selector) => root.querySelector(selector);
  return {
    show({ view, end }) {
      $(".legend").textContent = view.rules;
      $("pre").textContent = view.moves.length ? view.text : `${view.text}\n${view.legal}`;
      $(".seen").hidden = !view.picture || !!end;
      if (view.picture) $(".seen").src = view.picture;
      $("pre").hidden = $(".chips").hidden = !!end;
      $("form").hidden = !!end || view.moves.length > 0;
      chips($(".chips"), view.moves, send);
      const frames = (end?.frames ?? []).map((src, step) => Object.assign(element("img"), { src, alt: `Step ${step}` }));
      $(".film").replaceChildren(...frames);
      return !end ? "Your move." : end.won ? "You won together." : "You lost this one.";
    },
  };
}
