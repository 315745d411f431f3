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

export default function reference(root, send) {
  const $ = (selector) => root.querySelector(selector);
  let picks = false;

  return {
    show({ view, end, partner, myTurn }) {
      const { speaks, said } = view;
      picks = myTurn && !speaks;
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
      $(".objects").classList.toggle("over", !!end);
      $("blockquote").textContent = said === null ? "" : said ? `“${said}”` : "(silence)";
      $("form").hidden = !speaks || !myTurn;
      const during = speaks ? `${partner} sees these shuffled, so their positions tell it nothing.` : "Click it, or press 1, 2 or 3.";
      $(".legend").textContent = myTurn ? during : end?.belief ? `The bars are ${partner}'s probabilities.` : "";
      if (speaks && myTurn) $(".draft").focus();

      if (!end) return speaks ? `Describe the framed ${view.noun}.` : `Which ${view.noun} does ${partner} mean?`;
      if (speaks) return end.won ? `${partner} understood you.` : `${partner} missed it.`;
      return end.won ? "That's the one." : `${partner} meant another.`;
    },
    key(event) {
      if (picks && !event.repeat && ["1", "2", "3"].includes(event.key)) send(event.key - 1);
    },
  };
}
