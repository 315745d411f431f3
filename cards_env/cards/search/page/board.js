const WALL = "#2b303b";
const UNSEEN = "#c9ccd3";
const SEEN = "#fbfaf7";
const GRID = "#bcc0c9";
const ME = "#1f66c9";
const PARTNER = "#d65710";
const BELIEF = "244 140 54";
const PIXELS = 1500;
const ARROW_SIGNS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

const cellOf = (view) => Math.max(2, Math.floor(PIXELS / Math.max(...view.shape)));

export function squareAt(canvas, view, event) {
  const box = canvas.getBoundingClientRect();
  const row = Math.floor(((event.clientY - box.top) / box.height) * view.shape[0]);
  const column = Math.floor(((event.clientX - box.left) / box.width) * view.shape[1]);
  return view.squares.findIndex(([r, c]) => r === row && c === column);
}

// What each colour of a scene means, as pairs of a colour and its words.
export function shadingKey(view, scene) {
  if (scene.belief) return [[`rgb(${BELIEF} / 0.75)`, "the card is likely here"], [SEEN, "unlikely"], [WALL, "wall"]];
  const done = view.maze || scene.myTrail ? "visited" : "searched";
  const home = scene.steps?.length ? [[`${ME}55`, "your region"]] : [];
  return [[SEEN, `${done} by you`], [UNSEEN, `not ${done} by you`], ...home, [WALL, "wall"]];
}

// `scene` has squares for me, partner and card, and either the squares visited or a belief over the regions.
export function draw(canvas, view, scene) {
  const cell = cellOf(view);
  const size = Math.max(cell, 36);
  [canvas.height, canvas.width] = view.shape.map((count) => count * cell);
  canvas.style.setProperty("--aspect", view.shape[1] / view.shape[0]);
  const pen = canvas.getContext("2d");
  const centre = (square) => view.squares[square].map((index) => (index + 0.5) * cell).reverse();
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", fillStyle: WALL });
  pen.fillRect(0, 0, canvas.width, canvas.height);

  const visited = new Set(scene.visited);
  const heat = scene.belief && density(scene.belief, view.regions);
  const home = scene.steps?.length ? view.regions[scene.me] : null;
  const gap = view.maze && cell >= 20 ? 1 : 0;
  view.squares.forEach(([row, column], square) => {
    const paint = (colour, inset) => {
      pen.fillStyle = colour;
      pen.fillRect(column * cell + inset, row * cell + inset, cell - 2 * inset, cell - 2 * inset);
    };
    paint(GRID, 0);
    paint(heat || visited.has(square) ? SEEN : UNSEEN, gap);
    if (heat) paint(`rgb(${BELIEF} / ${0.75 * heat[view.regions[square]]})`, 0);
    else if (view.regions[square] === home) paint(`${ME}38`, 0);
  });
  if (!view.maze) borders(pen, view, cell);

  const disc = (x, y, radius, fill, stroke) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: size / 14 });
    pen.fill();
    pen.stroke();
  };
  const line = (points, ink, dashes = []) => {
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    Object.assign(pen, { strokeStyle: ink, lineWidth: size / 9, lineJoin: "round" });
    pen.setLineDash(dashes);
    pen.stroke();
    pen.setLineDash([]);
  };
  for (const [, square] of scene.steps ?? []) line([centre(scene.me), centre(square)], "#5b9bf0", [size / 5, size / 5]);
  for (const [trail, ink, side] of [[scene.myTrail, ME, -1], [scene.partnerTrail, PARTNER, 1]]) {
    if (!trail) continue;
    const points = trail.map((square) => centre(square).map((x) => x + 0.1 * side * cell));
    line(points, `${ink}99`);
    disc(...points[0], 0.16 * size, "#fff", ink);
  }
  if (scene.card != null) {
    const [x, y] = centre(scene.card);
    pen.beginPath();
    pen.roundRect(x - 0.45 * size, y - 0.6 * size, 0.9 * size, 1.2 * size, size / 8);
    Object.assign(pen, { fillStyle: "#fff", strokeStyle: WALL, lineWidth: size / 18, font: `${0.85 * size}px serif` });
    pen.fill();
    pen.stroke();
    pen.fillStyle = "#000";
    pen.fillText("♠", x, y + 0.04 * size);
  }
  for (const [, square, key] of scene.steps ?? []) {
    const [x, y] = centre(square).map((each) => each - (square === scene.card ? 0.55 * size : 0));
    disc(x, y, 0.42 * size, "#fff", ME);
    Object.assign(pen, { fillStyle: ME, font: `bold ${0.6 * size}px sans-serif` });
    pen.fillText(ARROW_SIGNS[key] ?? key, x, y + 0.03 * size);
  }
  for (const [square, other, ink, side] of [[scene.partner, scene.me, PARTNER, 1], [scene.me, scene.partner, ME, -1]]) {
    if (square == null) continue;
    const [x, y] = centre(square);
    if (square === scene.card) disc(x + side * 0.42 * size, y + 0.42 * size, 0.3 * size, ink, "#fff");
    else disc(x + side * (square === other ? 0.25 : 0) * size, y, 0.38 * size, ink, "#fff");
  }
}

// Belief per square, as a share of the greatest.
function density(belief, regions) {
  const sizes = belief.map(() => 0);
  for (const region of regions) sizes[region] += 1;
  const each = belief.map((share, region) => share / sizes[region]);
  const most = Math.max(...each) || 1;
  return each.map((value) => value / most);
}

function borders(pen, view, cell) {
  const regionAt = new Map(view.squares.map((place, square) => [String(place), view.regions[square]]));
  pen.fillStyle = "#7b8291";
  view.squares.forEach(([row, column], square) => {
    const differs = (place) => (regionAt.get(String(place)) ?? view.regions[square]) !== view.regions[square];
    if (differs([row, column + 1])) pen.fillRect((column + 1) * cell - 3, row * cell, 6, cell);
    if (differs([row + 1, column])) pen.fillRect(column * cell, (row + 1) * cell - 3, cell, 6);
  });
}
