// Whatever a person or an agent wrote enters the page through textContent, and so stays text.
export function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function chips(holder, moves, send) {
  if (holder.dataset.moves === JSON.stringify(moves)) return;
  holder.dataset.moves = JSON.stringify(moves);
  holder.replaceChildren(
    ...moves.map(([name, action]) => Object.assign(element("button", "", name), { onclick: () => send(action) })),
  );
}

export const percent = (share) => `${Math.round(100 * share)}%`;
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
