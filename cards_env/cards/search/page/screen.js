import { chips, element, pause } from "/static/dom.js";
import { draw, shadingKey, squareAt } from "./board.js";

const STEP_MS = 45;
const TRAVEL_MS = 200;

const stepWithKey = (view, key) => view.steps.find((step) => step[2] === key)?.[0];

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

function rules({ maze, limit }) {
  const win = maze ? "both stand on it" : "have both found it by searching its region, and are both in that region";
  return `The Ace of Spades is hidden in this maze. You and your partner win when you ${win}. You have ${limit} moves.`;
}

function advice({ card, here, chat, moves, told, searchedInVain }, partner) {
  const heard = chat.findLast((line) => !line.mine);
  const search = searchedInVain ? "The card is not in this region." : "";
  if (card === null && heard && (!search || heard.move === moves)) return `${search} ${partner} says: “${heard.text}”`.trim();
  if (card === null) return search || "Find the Ace of Spades.";
  if (card !== here) return `${search} Go back to the card.`.trim();
  return told ? `Wait here for ${partner}, or say more.` : "You found it! Tell your partner where, and wait here.";
}

export default function cards(root, send) {
  const $ = (selector) => root.querySelector(selector);
  const [canvas, slider, draft] = [$("canvas"), $("[type=range]"), $(".draft")];
  let state;
  let scene;
  let activity = 0; // a walk, a wait or a replay goes on only while this stays the same

  // Ends any activity, and gives the keys back to the board.
  function interrupt() {
    canvas.focus({ preventScroll: true });
    return ++activity;
  }

  function paint(shown) {
    draw(canvas, state.view, shown);
    const entries = shadingKey(state.view, shown).map(([colour, words]) => {
      const entry = element("li", "", words);
      entry.insertAdjacentElement("afterbegin", element("i")).style.background = colour;
      return entry;
    });
    $(".key").replaceChildren(...entries);
  }

  // Repeats a move until `choose` has none, the card turns up, or somebody speaks.
  async function keepOn(choose) {
    const [mine, { card, chat }] = [interrupt(), state.view];
    const goesOn = () => activity === mine && state.view.card === card && state.view.chat.length === chat.length;
    while (goesOn() && (await send(choose))) await pause(state.view.maze ? STEP_MS : TRAVEL_MS);
  }

  function once(choose) {
    interrupt();
    send(choose);
  }

  canvas.onclick = (event) => {
    const goal = squareAt(canvas, state.view, event);
    if (goal < 0 || state.end) return;
    keepOn(({ view }) => stepTo(view, goal));
  };
  $(".wait").onclick = () => once(({ view }) => view.wait);
  $(".stay").onclick = () => keepOn(({ view }) => view.wait);
  slider.oninput = () => {
    activity += 1;
    showFrame(slider.valueAsNumber);
  };
  $(".watch").onclick = async () => {
    const [mine, count] = [++activity, state.end.frames.length];
    for (let move = 0; move < count && activity === mine && canvas.isConnected; move++) {
      showFrame(move);
      await pause(Math.max(25, Math.min(600, 9000 / count)));
    }
  };
  canvas.focus({ preventScroll: true });

  function showChat(upTo) {
    const lines = state.view.chat.map((line) => {
      const item = element("li", `${line.mine ? "mine" : "theirs"}${line.move > upTo ? " later" : ""}`);
      const meaning = !line.mine ? "" : line.meaning ? ` · read as “${line.meaning}”` : " · not understood";
      const bubble = element("p", "", line.text);
      if (line.where) {
        bubble.tabIndex = 0;
        bubble.onmouseenter = bubble.onfocus = () => paint({ ...scene, belief: line.where });
        bubble.onmouseleave = bubble.onblur = () => paint(scene);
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
    const { maze, regions } = state.view;
    const entered = new Set(myTrail.map((square) => regions[square]));
    const visited = maze ? myTrail : [...regions.keys()].filter((square) => entered.has(regions[square]));
    scene = { ...frames[move], card: state.end.card, visited, myTrail, partnerTrail };
    paint(scene);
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
    scene = { me: view.here, card: view.card, visited: view.visited, steps: view.maze ? [] : view.steps };
    paint(scene);
    showChat(view.moves);
    $(".count").textContent = `Move ${view.moves} of ${view.limit}`;
    $(".wait").textContent = view.maze ? "Wait a move" : "Search here";
    $(".stay").hidden = view.card !== view.here;
    const [go, space] = view.maze ? ["Walk with the arrow keys", "waits"] : ["Travel to a ring with the key that it shows", "searches"];
    $(".legend").textContent = `${go}, or click where to go. Space ${space}.${view.english ? " Enter opens the chat." : ""}`;
    chips($(".chips"), view.messages, once);
    return advice(view, partner);
  }

  return {
    show(next) {
      state = next;
      $(".rules").textContent = rules(state.view);
      $(".playing").hidden = $(".chips").hidden = !!state.end;
      $(".replaying").hidden = !state.end;
      draft.form.hidden = !!state.end || !state.view.english;
      return state.end ? showEnd(state) : showPlay(state);
    },
    sent: interrupt,
    key(event) {
      const isArrow = event.key.startsWith("Arrow");
      if (event.target === draft) {
        if (event.key === "Escape") canvas.focus();
        if (draft.value || !isArrow) return;
      } else if (event.target.tagName === "BUTTON" && !isArrow) return;
      if (isArrow || stepWithKey(state.view, event.key) !== undefined) once(({ view }) => stepWithKey(view, event.key));
      else if (event.key === " ") once(({ view }) => view.wait);
      else if (event.key === "Enter") draft.focus();
      else return void (event.key.length === 1 && draft.focus());
      event.preventDefault();
    },
  };
}
