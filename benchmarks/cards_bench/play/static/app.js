import makeScreen from "/game/screen.js";
import { element } from "./dom.js";
import { bindDraft } from "./draft.js";

const POLL_MS = 1000;
const MOST_QUEUED = 8; // moves, so that a held key does not run on. A typed message is always queued.
const $ = (id) => document.getElementById(id);
const main = document.querySelector("main");
const markup = await (await fetch("/game/screen.html")).text();

let state = null;
let screen = null;
let refusal = ""; // why the server did not take the last move
let isReachable = true;
let waitingSince = 0;
let queue = Promise.resolve();
let queued = 0;

function show(next) {
  if (state && next.session !== state.session) return location.reload(); // another game is served on this port now
  const previous = state;
  state = next;
  if (state.waiting && !previous?.waiting) waitingSince = Date.now();
  if (JSON.stringify(state) !== JSON.stringify(previous)) redraw(previous);
  if (!state.myTurn && !state.end) $("status").textContent = whyNotMyTurn(state);
}

function whyNotMyTurn({ waiting, over, partner, unplayed }) {
  const seconds = Math.floor((Date.now() - waitingSince) / 1000);
  const saved = typeof unplayed === "string" ? ` Your message “${unplayed}” is saved.` : "";
  if (!waiting) return `The game is paused.${saved}`;
  return over ? "Scoring the game…" : `Waiting for ${partner}${seconds >= 5 ? ` (${seconds} s)` : ""}…${saved}`;
}

function redraw(previous) {
  const { end, partner, played } = state;
  const wasTyping = document.activeElement.matches(".draft") && document.activeElement.value !== "";
  if (state.number !== previous?.number) mount();
  if (state.turn !== previous?.turn) refusal = "";
  document.title = `${state.game} · cards-bench`;
  $("game").textContent = state.game;
  $("with").textContent = `you and ${partner}${state.version > 1 ? ` (version ${state.version})` : ""}`;
  const mean = state.outcome === "reward" ? ` · mean reward ${state.meanReward}` : "";
  $("tally").textContent = `Game ${state.number}` + (played ? ` · won ${state.won} of ${played}${mean}` : "");
  $("banner").className = end ? (end.won ? "won" : "lost") : "";
  const status = screen.show(state);
  $("status").textContent = end?.stopped ? whyStopped(state) : status;
  const { length } = state.unreadable;
  const times = length > 1 ? ` (${length} times so far)` : "";
  $("notice").hidden = !length;
  $("notice").textContent = `${partner}'s reply could not be read on its turn ${state.unreadable.at(-1)}${times}.`;
  $("give-up").hidden = state.over;
  $("give-up").disabled = state.waiting;
  $("next").hidden = !end || !!state.failure;
  // An Enter that was meant for a message must not deal the next game.
  if (end && !wasTyping) $("next").focus({ preventScroll: true });
}

function whyStopped({ end, partner }) {
  return {
    "given up": "You gave up this game. It counts as lost.",
    unreadable: `${partner}'s reply could not be read, so this game counts as lost.`,
    forfeited: `${partner} gave up this game, so it counts as lost.`,
  }[end.stopped];
}

function showTrouble() {
  const alert = $("trouble").firstElementChild;
  const stopped = "The server has stopped. Your moves are saved. To carry on, run this in the same directory:";
  const text = isReachable ? refusal || state?.failure || "" : stopped;
  const command = isReachable ? "" : (state?.command ?? "");
  if (alert.textContent !== text + command) alert.replaceChildren(text, element("code", "", command));
  $("trouble").hidden = !text;
  $("retry").hidden = !isReachable || !state?.failure;
}

function mount() {
  main.innerHTML = markup;
  const box = main.querySelector(".draft");
  if (box) bindDraft(box, `${state.session}/${state.number}`, send, () => screen.sent?.());
  screen = makeScreen(main, send);
}

// Resolves to whether the server did what was asked.
async function request(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, options).catch(() => null);
  const fallback = { error: response?.status === 413 ? "That message is too long." : "The server's answer was cut off." };
  const answer = await response?.json().catch(() => fallback);
  isReachable = !!response;
  if (body) refusal = "";
  if (response?.status === 409) await request("/state");
  else if (answer?.error) refusal = answer.error;
  else if (answer) show(answer);
  showTrouble();
  return !!answer && !answer.error;
}

// Requests go one at a time, each on the state that the last one left. The server answers a wait within a second.
function enqueue(work) {
  const done = queue.then(async () => {
    const result = await work();
    while (state?.waiting && (await request("/state")));
    return result;
  });
  queue = done.catch(reportError);
  return done;
}

// `choose` is a move, or a function from the latest state to a move. `onAnswer` learns whether the server took it,
// before the partner has answered. The promise says the same, after.
function send(choose, onAnswer) {
  if (queued >= MOST_QUEUED && !onAnswer) return Promise.resolve(false);
  const { number } = state;
  queued += 1;
  return enqueue(async () => {
    queued -= 1;
    const isOpen = state.myTurn && state.number === number;
    const move = !isOpen ? undefined : typeof choose === "function" ? choose(state) : choose;
    const wasTaken = move !== undefined && (await request("/move", { turn: state.turn, move }));
    onAnswer?.(wasTaken);
    return wasTaken;
  });
}

// A second click on the same state is refused by the server, so it cannot act on the game after.
function command(path) {
  const { turn } = state;
  enqueue(() => request(path, { turn }));
}

$("next").onclick = () => command("/next");
$("retry").onclick = () => command("/retry");
$("give-up").onclick = () => {
  $("give-up").blur();
  if (confirm("Give up this game? It is saved, and counts as lost.")) command("/give-up");
};
// A key that is still held when a game ends must not deal the next one.
$("next").addEventListener("keydown", (event) => (event.repeat || event.key === " ") && event.preventDefault());
$("next").addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && state && !state.end) screen.key?.(event);
});

(async function poll() {
  if (!document.hidden || !state) await enqueue(() => request("/state"));
  setTimeout(poll, POLL_MS);
})();
