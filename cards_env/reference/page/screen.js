import { element, percent } from "/static/dom.js";

function swatch(rows) {
  const grid = element("span", "swatch");
  grid.style.gridTemplateColumns = `repeat(${rows.length}, 1fr)`;
  for (const rgb of rows.flat()) grid.appendChild(element("i")).style.background = `rgb(${rgb})`;
  return grid;
}

function meter(share) {
  const bar = element("span", "meter");
  bar.appendChild(element("i")).style.width = percent(share);
  return [bar, element("span", "share", percent(share))];
}

const quoted = (text) => (text ? `“${text}”` : "(silence)");

// In a dialog, what follows the description: the listener's questions and the speaker's answers, in turn.
function exchanges({ talk = [], speaks }, partner) {
  return talk.slice(1).map((text, turn) => {
    const isQuestion = turn % 2 === 0;
    const isMine = isQuestion !== speaks;
    const line = element("li", isMine ? "mine" : "");
    const who = `${isMine ? "you" : partner} ${isQuestion ? "asked" : "answered"}`;
    line.append(element("small", "", who), element("span", "", text || "(silence)"));
    return line;
  });
}

function hint({ speaks, objects, among, left, cost }, partner) {
  if (speaks && objects.length === 1) return `${partner} must find it among ${among}. You do not see the others.`;
  if (speaks) return `${partner} sees these shuffled, so their positions tell it nothing.`;
  const pick = `Click it, or press its number${objects.length === 10 ? " (0 for 10)" : ""}.`;
  if (left === undefined) return pick;
  return left ? `${pick} Or ask first: ${left} left, at a cost of ${cost} each.` : `${pick} No questions are left.`;
}

export default function reference(root, send) {
  const $ = (selector) => root.querySelector(selector);
  let keys = ""; // that pick an object now

  return {
    show({ view, end, partner, myTurn }) {
      const { speaks, talk } = view;
      const picks = myTurn && !speaks;
      const count = view.objects.length;
      keys = picks ? "1234567890".slice(0, count) : "";
      const target = end?.target ?? view.target;
      const objects = view.objects.map((rows, position) => {
        const isPicked = position === end?.picked;
        const button = element("button", `object${position === target ? " target" : isPicked ? " wrong" : ""}`);
        const labels = [position === target && "target", isPicked && (speaks ? "its pick" : "your pick")].filter(Boolean);
        button.append(swatch(rows), element("span", "label", labels.join(" · ") || (picks ? position + 1 : "")));
        if (end?.belief) button.append(...meter(end.belief[position]));
        return Object.assign(button, { disabled: !picks, onclick: () => send(position) });
      });
      $(".objects").replaceChildren(...objects);
      $(".objects").style.setProperty("--columns", count > 6 ? Math.ceil(count / 2) : count);
      $(".objects").classList.toggle("over", !!end);
      const description = talk ? (talk[0] ?? null) : view.said;
      $("blockquote").textContent = description === null ? "" : quoted(description);
      $(".talk").replaceChildren(...exchanges(view, partner));
      $(".legend").textContent = myTurn ? hint(view, partner) : end?.belief ? `The bars are ${partner}'s probabilities.` : "";

      const answers = speaks && talk?.length > 1;
      $("form").hidden = !myTurn || !(speaks || view.left);
      $(".draft").placeholder = answers ? "Answer…" : speaks ? "Describe the target…" : "Ask a question…";
      $("form button").textContent = speaks ? "Send" : "Ask";
      if (speaks && myTurn) $(".draft").focus();

      if (!end && answers) return `Answer ${partner}'s question about the framed ${view.noun}.`;
      if (!end) return speaks ? `Describe the framed ${view.noun}.` : `Which ${view.noun} does ${partner} mean?`;
      if (speaks) return end.won ? `${partner} understood you.` : `${partner} missed it.`;
      return end.won ? "That's the one." : `${partner} meant another.`;
    },
    sent: () => $(".draft").blur(), // so that the number keys pick again
    key(event) {
      const position = [...keys].indexOf(event.key);
      if (position >= 0 && !event.repeat && event.target !== $(".draft")) send(position);
    },
  };
}
