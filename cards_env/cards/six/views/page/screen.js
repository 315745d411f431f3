import { chips, element, pause } from "/static/dom.js";
import { detail, messages, plan, report, status } from "./advice.js";
import { RANKS, SIGNS, cardHere, cardName, cardsThatAre, code, face, isWanted, rankOf, squareOf, squaresOf, suitOf } from "./deck.js";
import { EMPTY, WALL, makeMaze, wayTo } from "./maze.js";

const STEP_MS = 60;
const LONGEST_WAIT = 10; // moves
// No letter or digit is a key, so that a person can always just begin to type a message.
const KEYS = { ArrowUp: "up", ArrowDown: "down", ArrowLeft: "left", ArrowRight: "right", " ": "wait", "+": "pick up", "=": "pick up" };
const EXAMPLES = "“7h is at row 3, column 12”, “I have the 4 and 5 of clubs”, “seen the 9?”, “let's do hearts 4 to 9”, “I'll get the 6”, “I've done the left side”, “ok”";
const NOT_READ = "the game read nothing in this. Name a card and a place, or a run, as in “7h is at row 3, column 12” or “let's do hearts 4 to 9”.";

export default function sixCards(root, send) {
  const $ = (selector) => root.querySelector(selector);
  const [board, slider, draft] = [$(".maze"), $("[type=range]"), $(".draft")];
  let state;
  let draw;
  let chosen = null; // a card in the table
  let pointed = null; // a square under the mouse
  let activity = 0; // a walk, a wait or a replay goes on only while this stays the same

  // Ends any activity, and gives the keys back to the maze.
  function interrupt() {
    board.focus({ preventScroll: true });
    return ++activity;
  }

  function once(choose) {
    interrupt();
    send(choose);
  }

  const play = (name) => once(({ view }) => view.actions[name]);
  const tellOfCardHere = () => once(({ view }) => (cardHere(view) >= 0 ? report(view, cardHere(view)) : undefined));

  // Repeats a move until `choose` has none, or `stops` on seeing the views before and after one.
  async function keepOn(choose, stops) {
    const mine = interrupt();
    for (let before = state.view; activity === mine && (await send(choose)) && !stops(before, state.view); before = state.view) {
      await pause(STEP_MS);
    }
  }

  function walkTo(goal) {
    if (state.end) return;
    const isFind = (before, now, card) => isWanted(now, card) && !["seen", "heard"].includes(before.cards[card].state);
    keepOn(
      ({ view }) => view.actions[wayTo(view, goal)[0]?.[0]],
      (before, now) => now.chat.slice(before.chat.length).some((line) => line.wantsAnswer) || isFind(before, now, cardHere(now)),
    );
  }

  function pointAt(square) {
    pointed = square;
    if (!state.end) showPlay(state);
  }

  const table = SIGNS.flatMap((sign, suit) => {
    const row = RANKS.map((_, rank) => {
      const card = suit * RANKS.length + rank;
      const onclick = () => {
        chosen = chosen === card ? null : card;
        board.focus({ preventScroll: true });
        if (!state.end) showPlay(state);
      };
      return Object.assign(element("button", "", rankOf(card)), { title: cardName(card), onclick });
    });
    $(".overview").append(element("span", `suit-${suit}`, sign), ...row);
    return row;
  });
  $(".pick").onclick = () => play("pick up");
  $(".report").onclick = tellOfCardHere;
  $(".wait").onclick = () => play("wait");
  $(".stay").onclick = () => {
    const until = state.view.moves + LONGEST_WAIT;
    keepOn(({ view }) => view.actions.wait, (before, now) => now.chat.length > before.chat.length || now.moves >= until);
  };
  slider.oninput = () => {
    activity += 1;
    showFrame(slider.valueAsNumber);
  };
  $(".watch").onclick = async () => {
    const mine = ++activity;
    for (const move of state.end.frames.keys()) {
      if (activity !== mine || !board.isConnected) return;
      showFrame(move);
      await pause(state.view.chat.some((line) => line.move === move) ? 600 : 120);
    }
  };
  board.focus({ preventScroll: true });

  // Draws the maze and the table from one list of notes, with an entry for each card.
  function showCards(view, ground, marks) {
    const faces = new Map();
    view.cards.forEach(({ state: kind, place, fetcher, asked }, card) => {
      const look = `${kind}${isWanted(view, card) ? " wanted" : ""}${fetcher ? ` fetch-${fetcher}` : ""}`;
      table[card].className = `card suit-${suitOf(card)} ${look}${asked ? " asked" : ""}${card === chosen ? " chosen" : ""}`;
      const square = squareOf(view, place);
      if (square !== null && (kind === "seen" || !faces.has(square))) faces.set(square, [card, look]);
    });
    draw(ground, faces, marks);
    $(".plan").textContent = plan(view.proposal, state.partner);
  }

  function showChat(upTo) {
    const { chat: lines, english } = state.view;
    const [chat, past] = [$(".chat"), lines.filter((line) => line.move <= upTo).length];
    if (chat.dataset.key === (chat.dataset.key = `${past}/${lines.length}`)) return;
    const items = lines.map(({ mine, move, text, acts }) => {
      const item = element("li", `${mine ? "mine" : "theirs"}${move > upTo ? " later" : ""}`);
      const meaning = acts.length ? `read as: ${acts.join(" · ")}` : mine ? NOT_READ : "the game read nothing in this";
      item.append(element("p", "", text), element("small", acts.length ? "" : "unread", `move ${move} · ${meaning}`));
      return item;
    });
    const how = english ? "Write in your own words" : "Write one thing at a time";
    const hint = `A message takes a move, and can save many. ${how}, such as ${EXAMPLES}.\n\nUnder each line you see what the game read in it. The built-in agents act on that.`;
    chat.replaceChildren(...(items.length ? items : [element("li", "hint", hint)]));
    chat.scrollTop += (items[past - 1]?.getBoundingClientRect().bottom ?? 0) - chat.getBoundingClientRect().bottom;
  }

  function showFrame(move) {
    const { view, end, partner } = state;
    const { players, hands, lying, proposal } = end.frames[move];
    const cards = lying.map((square, card) =>
      square >= 0 ? { state: "seen", place: square + view.areas.length } : { state: hands[0].includes(card) ? "mine" : "partner", place: null },
    );
    const trail = (who) => end.frames.slice(0, move + 1).map((frame) => frame.players[who]);
    const marks = { me: [players[0]], other: [players[1]], "trail-me": trail(0), "trail-partner": trail(1) };
    showCards({ ...view, cards, proposal }, view.ground.map((kind) => (kind === WALL ? WALL : EMPTY)), marks);
    const [mine, theirs] = hands.map((hand) => hand.map(face).join(" ") || "nothing");
    $(".detail").textContent = `You (blue) hold ${mine}.\n${partner} (orange) holds ${theirs}.`;
    slider.value = move;
    $(".frame").textContent = `move ${move} of ${slider.max}`;
    showChat(move);
  }

  function showEnd({ view, end }) {
    chosen = null;
    slider.max = end.frames.length - 1;
    showFrame(end.frames.length - 1);
    return end.won ? `You won together in ${view.moves} moves.` : `Out of moves: all ${view.limit} are gone.`;
  }

  function showHand(view) {
    const hand = cardsThatAre(view.cards, "mine");
    const key = JSON.stringify([hand, hand.map((card) => [isWanted(view, card), `drop ${code(card)}` in view.actions])]);
    if ($(".hand").dataset.key === ($(".hand").dataset.key = key)) return;
    const slots = Array.from({ length: view.hand }, (_, slot) => {
      const card = hand[slot];
      if (card === undefined) return element("span", "card unknown");
      const button = element("button", `card seen suit-${suitOf(card)}${isWanted(view, card) ? " wanted" : ""}`, face(card));
      const disabled = !(`drop ${code(card)}` in view.actions);
      const title = disabled ? "You can drop a card only on an empty square" : `Drop the ${cardName(card)}`;
      return Object.assign(button, { disabled, title, onclick: () => play(`drop ${code(card)}`) });
    });
    $(".hand").replaceChildren("Hand", ...slots);
  }

  function showPlay({ view, partner }) {
    const [card, reported] = [cardHere(view), squareOf(view, view.partnerAt)];
    const marked = chosen === null ? [] : squaresOf(view, view.cards[chosen].place);
    const way = wayTo(view, pointed).map(([, square]) => square);
    showCards(view, view.ground, { me: [view.here], marked, way, reported: reported === null ? [] : [reported] });
    showHand(view);
    showChat(view.moves);
    $(".pick").disabled = !("pick up" in view.actions);
    $(".report").disabled = card < 0;
    $(".report").textContent = card < 0 ? "Report card" : `Report ${face(card)}`;
    $(".count").textContent = `Move ${view.moves} of ${view.limit}`;
    $(".distance").textContent = way.length ? `${way.length} to walk` : "";
    $(".detail").textContent = detail(view, chosen, partner);
    chips($(".chips"), messages(view, chosen), (text) => {
      chosen = null;
      once(text);
    });
    return status(view, partner);
  }

  return {
    show(next) {
      state = next;
      const { view, end } = state;
      draw ??= makeMaze(board, view, walkTo, pointAt);
      $(".goal").textContent = `You win when you and your partner together hold six consecutive cards of one suit, such as 4♥ to 9♥. The ace is low. A hand holds ${view.hand} cards, and you have ${view.limit} moves. The full rules are below.`;
      $(".sight").textContent = view.sight;
      $(".playing").hidden = $(".chips").hidden = draft.form.hidden = !!end;
      $(".replaying").hidden = !end;
      return end ? showEnd(state) : showPlay(state);
    },
    sent: interrupt,
    key(event) {
      const { key, target } = event;
      const isArrow = key.startsWith("Arrow");
      if (target === draft) {
        if (key === "Escape") board.focus({ preventScroll: true });
        if (draft.value || !isArrow) return;
      } else if (target.tagName === "BUTTON" && (key === " " || key === "Enter")) return;
      if (key in KEYS) play(KEYS[key]);
      else if (key === ".") tellOfCardHere();
      else if (key === "Enter") draft.focus();
      else return void (key.length === 1 && draft.focus());
      event.preventDefault();
    },
  };
}
