import { element } from "/static/dom.js";
import { face, rankOf, squareName, suitOf } from "./deck.js";

export const [WALL, UNSEEN, EMPTY, FACE_DOWN] = [0, 1, 2, 3];

// A shortest way to `goal`, as each step's name and square. Of equal ways, it takes one over the most face-down cards.
export function wayTo(view, goal) {
  const { columns, ground, here } = view;
  const beside = (square) =>
    [["up", -columns], ["down", columns], square % columns > 0 && ["left", -1], square % columns < columns - 1 && ["right", 1]]
      .filter((step) => step && ground[square + step[1]] > WALL)
      .map(([name, offset]) => [name, square + offset]);
  const known = new Set(view.cards.map((note) => note.place - view.areas.length));
  const ways = new Map([[here, { steps: [], cards: 0 }]]);
  for (const [square, way] of ways) {
    for (const [name, next] of beside(square)) {
      const longer = { steps: [...way.steps, [name, next]], cards: way.cards + (ground[next] === FACE_DOWN && !known.has(next)) };
      const other = ways.get(next);
      if (!other || (other.steps.length === longer.steps.length && other.cards < longer.cards)) ways.set(next, longer);
    }
  }
  return ways.get(goal)?.steps ?? [];
}

// Builds the squares once. `draw` takes the ground, the faces by square, and for some classes the squares that have them.
export function makeMaze(holder, view, onClick, onPoint) {
  const numbers = (count, kind) => Array.from({ length: count }, (_, index) => element("div", `number ${kind}`, index));
  const [rows, columns] = [numbers(view.rows, "row"), numbers(view.columns, "column")];
  const squares = view.ground.map((_, square) => {
    const onpointerenter = (event) => event.pointerType === "mouse" && onPoint(square);
    return Object.assign(element("div"), { title: squareName(view, square), onclick: () => onClick(square), onpointerenter });
  });
  holder.onpointerleave = () => onPoint(null);
  holder.style.setProperty("--columns", view.columns);
  holder.append(element("div", "number row column"), ...columns);
  rows.forEach((number, row) => holder.append(number, ...squares.slice(row * view.columns, (row + 1) * view.columns)));
  const drawn = [];
  let followed;

  // On a narrow screen the maze scrolls, and keeps the player in view.
  function follow(square) {
    const [frame, box] = [holder.parentElement, squares[square]].map((each) => each.getBoundingClientRect());
    const beyond = (at, start, size) => at - Math.min(Math.max(at, start + 0.35 * size), start + 0.65 * size);
    holder.parentElement.scrollBy(beyond(box.x, frame.x, frame.width), beyond(box.y, frame.y, frame.height));
    rows.forEach((number, row) => number.classList.toggle("now", row === Math.floor(square / view.columns)));
    columns.forEach((number, column) => number.classList.toggle("now", column === square % view.columns));
  }

  return function draw(ground, faces, marks) {
    const classes = ground.map((kind) => `square${kind === WALL ? " wall" : kind === UNSEEN ? " fog" : ""}`);
    for (const [name, some] of Object.entries(marks)) {
      for (const square of new Set(some)) if (ground[square] > WALL) classes[square] += ` ${name}`;
    }
    squares.forEach((node, square) => {
      const [card, look] = ground[square] === WALL ? [] : (faces.get(square) ?? []);
      const shown = look ? [`card suit-${suitOf(card)} ${look}${rankOf(card) === "10" ? " ten" : ""}`, face(card)] : ground[square] === FACE_DOWN && ["card back", "?"];
      if (drawn[square] === (drawn[square] = `${classes[square]}|${shown}`)) return;
      node.className = classes[square];
      node.replaceChildren(...(shown ? [element("span", ...shown)] : []));
    });
    if (followed !== marks.me[0]) follow((followed = marks.me[0]));
  };
}
