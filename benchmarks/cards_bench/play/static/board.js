const WALL = "#2b303b";
const UNSEEN = "#c9ccd3";
const SEEN = "#fbfaf7";
const ME = "#1f66c9";
const PARTNER = "#d65710";
const PIXELS = 1500;

const cellOf = (view) => Math.max(2, Math.floor(PIXELS / Math.max(...view.shape)));

export function squareAt(canvas, view, event) {
  const box = canvas.getBoundingClientRect();
  const row = Math.floor(((event.clientY - box.top) / box.height) * view.shape[0]);
  const column = Math.floor(((event.clientX - box.left) / box.width) * view.shape[1]);
  return view.squares.findIndex(([r, c]) => r === row && c === column);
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
  view.squares.forEach(([row, column], square) => {
    pen.fillStyle = heat || visited.has(square) ? SEEN : UNSEEN;
    pen.fillRect(column * cell, row * cell, cell, cell);
    pen.fillStyle = `rgb(244 140 54 / ${heat ? 0.75 * heat[view.regions[square]] : 0})`;
    pen.fillRect(column * cell, row * cell, cell, cell);
  });
  if (!view.maze) borders(pen, view, cell);

  const disc = (x, y, radius, fill, stroke) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: size / 14 });
    pen.fill();
    pen.stroke();
  };
  for (const square of scene.targets ?? []) disc(...centre(square), 0.25 * size, "#fff", ME);
  for (const [trail, ink] of [[scene.myTrail, ME], [scene.partnerTrail, PARTNER]]) {
    pen.beginPath();
    for (const square of trail ?? []) pen.lineTo(...centre(square).map((x) => x + (ink === ME ? -0.1 : 0.1) * cell));
    Object.assign(pen, { strokeStyle: `${ink}99`, lineWidth: size / 9, lineJoin: "round" });
    pen.stroke();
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
  for (const [square, other, ink, side] of [[scene.partner, scene.me, PARTNER, 1], [scene.me, scene.partner, ME, -1]]) {
    if (square == null) continue;
    const [x, y] = centre(square);
    const aside = square === scene.card ? 0.62 : square === other ? 0.25 : 0;
    disc(x + side * aside * size, y, 0.38 * size, ink, "#fff");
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
