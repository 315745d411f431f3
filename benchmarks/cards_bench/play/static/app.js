import { cards } from "./cards.js";
import { plain } from "./plain.js";
import { reference } from "./reference.js";

const SCREENS = { cards, reference, plain };
const POLL_MS = 1000;
const $ = (id) => document.getElementById(id);
const main = document.querySelector("main");

let state = null;
let screen = null;
let queue = Promise.resolve();
let waiting = 0;
let unreachable = false;

function complain(text) {
  $("trouble").textContent = text;
  $("trouble").hidden = !text;
}

function show(next) {
  if (next.turn === state?.turn) return;
  const deal = (each) => each?.turn.replace(/\/\d+$/, "");
  if (deal(next) !== deal(state)) mount(next.kind);
  state = next;
  document.title = `${state.game} · cards-bench`;
  $("game").textContent = state.game;
  $("with").textContent = `you and ${state.partner}`;
  $("tally").textContent = `Game ${state.number}` + (state.played ? ` · won ${state.won} of ${state.played}` : "");
  $("banner").className = state.end ? (state.end.won ? "won" : "lost") : "";
  $("status").textContent = screen.show(state);
  $("next").hidden = !state.end;
  if (state.end) $("next").focus({ preventScroll: true });
}

function mount(kind) {
  main.replaceChildren($(kind).content.cloneNode(true));
  const draft = main.querySelector(".draft");
  draft.value = sessionStorage.getItem("draft") ?? "";
  draft.oninput = () => sessionStorage.setItem("draft", draft.value);
  draft.form.onsubmit = async (event) => {
    event.preventDefault();
    const text = draft.value.replace(/\s+/g, " ").trim();
    if (text && !waiting && (await send(text))) {
      draft.value = "";
      draft.oninput();
      screen.sent?.();
    }
  };
  screen = SCREENS[kind](main, send);
}

async function request(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(path, options);
  } catch {
    unreachable = true;
    complain("The server has stopped. Your moves are saved: start it again with the same --out and --port.");
    return false;
  }
  const answer = await response.json().catch(() => ({ error: "That message is too long." }));
  if (body || unreachable) complain("");
  unreachable = false;
  if (response.ok) show(answer);
  else if (response.status === 409) await request("/state");
  else complain(answer.error);
  return response.ok;
}

// Requests go one at a time, each on the state that the last one left.
function enqueue(work) {
  return (queue = queue.then(work));
}

// `choose` is a move, or a function from the latest state to a move. Resolves to whether the move was played.
function send(choose) {
  if (waiting > 8) return Promise.resolve(false);
  document.body.classList.toggle("busy", ++waiting > 0);
  return enqueue(async () => {
    const move = state.end ? undefined : typeof choose === "function" ? choose(state) : choose;
    const played = move !== undefined && (await request("/move", { turn: state.turn, move }));
    document.body.classList.toggle("busy", --waiting > 0);
    return played;
  });
}

$("next").onclick = () => enqueue(() => state.end && request("/next", { turn: state.turn }));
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
