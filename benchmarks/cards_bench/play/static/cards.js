import { draw, squareAt } from "./board.js";
import { chips, element } from "./dom.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const STEP_MS = 45;
const TRAVEL_MS = 200;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The legal step that goes most nearly in a direction.
function stepToward(view, [down, right]) {
  const [row, column] = view.squares[view.here];
  const aim = ([, square]) => {
    const [r, c] = [view.squares[square][0] - row, view.squares[square][1] - column];
    return (r * down + c * right) / Math.hypot(r, c);
  };
  return view.steps.filter((step) => aim(step) > 0.3).sort((a, b) => aim(b) - aim(a))[0]?.[0];
}

// The legal step on a shortest way to `goal`. Over regions, any square of a region stands for it.
function stepTo(view, goal) {
  const isGoal = (square) => (view.maze ? square === goal : view.regions[square] === view.regions[goal]);
  const firstStep = new Map(view.steps.map(([action, square]) => [square, action]));
  if (isGoal(view.here)) return undefined;
  for (const [square, action] of firstStep) {
    if (isGoal(square)) return action;
    for (const beside of view.links[square]) if (!firstStep.has(beside)) firstStep.set(beside, action);
  }
}

function advice({ card, here, chat, maze, told }, partner) {
  const heard = chat.findLast((line) => !line.mine);
  if (card === null && heard) return `${partner} says: “${heard.text}”`;
  const win = maze ? "both stand on it" : "have both found it by searching, and stand with it";
  if (card === null) return `Find the Ace of Spades. You and your partner win when you ${win}.`;
  if (card !== here) return "Go back to the card.";
  return told ? `Wait here for ${partner}, or say more.` : "You found it! Tell your partner where, and wait here.";
}

export function cards(root, send) {
  const $ = (selector) => root.querySelector(selector);
  const [canvas, slider, draft] = [$("canvas"), $("[type=range]"), $(".draft")];
  let state;
  let scene;
  let errand = 0; // a walk, a wait or a replay goes on only while this stays the same

  // Repeats a move until `choose` has none, the card turns up, or somebody speaks.
  async function keepOn(choose) {
    const [mine, { card, chat }] = [++errand, state.view];
    const goesOn = () => errand === mine && state.view.card === card && state.view.chat.length === chat.length;
    while (goesOn() && (await send(choose))) await pause(state.view.maze ? STEP_MS : TRAVEL_MS);
  }

  function once(choose) {
    errand += 1;
    send(choose);
    canvas.focus({ preventScroll: true });
  }

  canvas.onclick = (event) => {
    const goal = squareAt(canvas, state.view, event);
    if (goal < 0 || state.end) return;
    keepOn(({ view }) => stepTo(view, goal));
  };
  $(".wait").onclick = () => once(({ view }) => view.wait);
  $(".stay").onclick = () => keepOn(({ view }) => view.wait);
  slider.oninput = () => {
    errand += 1;
    showFrame(slider.valueAsNumber);
  };
  $(".watch").onclick = async () => {
    const [mine, count] = [++errand, state.end.frames.length];
    for (let move = 0; move < count && errand === mine && canvas.isConnected; move++) {
      showFrame(move);
      await pause(Math.max(25, Math.min(600, 9000 / count)));
    }
  };
  canvas.focus({ preventScroll: true });

  function showChat(upTo) {
    const lines = state.view.chat.map((line) => {
      const item = element("li", `${line.mine ? "mine" : "theirs"}${line.move > upTo ? " later" : ""}`);
      const meaning = !line.mine ? "" : line.meaning ? ` · read as “${line.meaning}”` : " · names no place";
      const bubble = element("p", "", line.text);
      if (line.where) {
        bubble.tabIndex = 0;
        bubble.onmouseenter = bubble.onfocus = () => draw(canvas, state.view, { ...scene, belief: line.where });
        bubble.onmouseleave = bubble.onblur = () => draw(canvas, state.view, scene);
      }
      item.append(bubble, element("small", "", `${line.mine ? "you" : state.partner}, move ${line.move}${meaning}`));
      return item;
    });
    const hint = [
      "You cannot see each other. A message takes a move, and can save many.",
      state.view.english && "Write freely. The built-in agents listen for places, such as “the top left corner”.",
      "Point at a message to see the place that it names.",
    ].filter(Boolean).join("\n\n");
    const chat = $(".chat");
    const key = lines.map((line) => line.className).join();
    if (chat.dataset.key === key) return;
    chat.dataset.key = key;
    chat.replaceChildren(...(lines.length ? lines : [element("li", "hint", hint)]));
    chat.scrollTop = chat.scrollHeight;
  }

  function showFrame(move) {
    const frames = state.end.frames.slice(0, move + 1);
    const [myTrail, partnerTrail] = ["me", "partner"].map((who) => frames.map((frame) => frame[who]));
    scene = { ...frames[move], card: state.end.card, visited: myTrail, myTrail, partnerTrail };
    draw(canvas, state.view, scene);
    slider.value = move;
    $(".frame").textContent = `move ${move} of ${slider.max}`;
    showChat(move);
  }

  function showEnd({ view, end, partner }) {
    slider.max = end.frames.length - 1;
    const shading = end.frames[0].belief ? " The shading is where it believed the card to be." : "";
    $(".legend").textContent = `You are blue, and ${partner} is orange.${shading}`;
    showFrame(end.frames.length - 1);
    return end.won ? `You won together in ${view.moves} moves.` : `Out of moves: all ${view.limit} are gone.`;
  }

  function showPlay({ view, partner }) {
    const targets = view.maze ? [] : view.steps.map(([, square]) => square);
    scene = { me: view.here, card: view.card, visited: view.visited, targets };
    draw(canvas, view, scene);
    showChat(view.moves);
    $(".count").textContent = `Move ${view.moves} of ${view.limit}`;
    $(".wait").textContent = view.maze ? "Wait a move" : "Search here";
    $(".stay").hidden = view.card !== view.here;
    const [go, space] = view.maze ? ["walk", "waits"] : ["travel between regions", "searches"];
    $(".legend").textContent = `Arrow keys or a click ${go}. Space ${space}.${view.english ? " Enter opens the chat." : ""}`;
    chips($(".chips"), view.messages, once);
    return advice(view, partner);
  }

  return {
    show(next) {
      state = next;
      $(".playing").hidden = $(".chips").hidden = !!state.end;
      $(".replaying").hidden = !state.end;
      draft.form.hidden = !!state.end || !state.view.english;
      return state.end ? showEnd(state) : showPlay(state);
    },
    sent: () => canvas.focus({ preventScroll: true }),
    key(event) {
      if (event.target === draft) {
        if (event.key === "Escape") canvas.focus();
        if (draft.value || !ARROWS[event.key]) return;
      } else if (event.target.tagName === "BUTTON" && !ARROWS[event.key]) return;
      if (ARROWS[event.key]) once(({ view }) => stepToward(view, ARROWS[event.key]));
      else if (event.key === " ") once(({ view }) => view.wait);
      else if (event.key === "Enter") draft.focus();
      else return void (event.key.length === 1 && draft.focus());
      event.preventDefault();
    },
  };
}
