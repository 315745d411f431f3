// The page's words about the game: the status line, the plan, and the messages that one click sends.
import { cardHere, cardName, cardsThatAre, code, face, isWanted, placeName, runFrom } from "./deck.js";

const LOCATED = ["mine", "partner", "seen", "heard"];
const MOST_IN_A_TEXT = 4; // things that the game reads in one message
const faces = (cards) => cards.map(face).join(" ");
const canTell = (view, card) => ["mine", "seen"].includes(view.cards[card].state);
const located = (view, cards) => cards.filter((card) => LOCATED.includes(view.cards[card].state));

export function report(view, card) {
  const { state, place } = view.cards[card];
  return state === "mine" ? `I hold ${code(card)}` : `${code(card)} is at ${placeName(view, place)}`;
}

export function plan(proposal, partner) {
  if (!proposal) return "No run has been proposed yet.";
  if (proposal.answer) return `Agreed: ${proposal.name}.`;
  const [one, other] = proposal.mine ? ["You", partner] : [partner, "You"];
  return `${one} proposed ${proposal.name}.${proposal.answer === false ? ` ${other} said no.` : ""}`;
}

export function detail(view, card, partner) {
  if (card === null) {
    const searched = view.searched.length ? `${partner} has searched: ${view.searched.join(", ")}. ` : "";
    const where = view.partnerAt === null ? "" : `${partner} says it is at ${placeName(view, view.partnerAt)}.`;
    return searched + where || "This table shows what you know of each card. Click a card to find it on the map, or to talk about it.";
  }
  const { state, place, fetcher } = view.cards[card];
  const where = place === null ? "" : placeName(view, place);
  const words = {
    unknown: "you do not know where it is",
    gone: `it is not where it was. ${partner} may have taken it`,
    mine: "you hold it",
    partner: `${partner} says that it holds it`,
    seen: `you saw it at ${where}`,
    heard: `${partner} says that it is at ${where}`,
  };
  return `${face(card)}: ${words[state]}.${fetcher ? ` ${fetcher === "me" ? "You" : partner} will fetch it.` : ""}`;
}

// Pairs of a button's words and its message.
export function messages(view, card) {
  const propose = ({ name, cards }) => [`Propose ${name} (${located(view, cards).length} of 6 found)`, `Let's collect ${name}`];
  const tell = (each) => [view.cards[each].state === "mine" ? `I hold ${face(each)}` : `Tell where ${face(each)} is`, report(view, each)];
  if (card !== null) {
    return [
      canTell(view, card) ? tell(card) : [`Where is ${face(card)}?`, `Where is the ${cardName(card)}?`],
      view.cards[card].state !== "mine" && [`I will fetch ${face(card)}`, `I will fetch ${code(card)}`],
      propose(runFrom(card)),
    ].filter(Boolean);
  }
  const found = (run) => located(view, run.cards).length;
  const best = view.cards.map((_, first) => runFrom(first)).reduce((one, other) => (found(other) > found(one) ? other : one));
  const isBetter = found(best) > (view.proposal?.cards.length === 6 ? found(view.proposal) : 0);
  const untold = [...view.cards.keys()].filter((each) => canTell(view, each) && (view.cards[each].asked || (isWanted(view, each) && !view.cards[each].told)));
  const held = untold.filter((each) => view.english && view.cards[each].state === "mine").slice(0, MOST_IN_A_TEXT);
  const reports = untold.filter((each) => !held.includes(each)).map(tell);
  if (held.length) reports.unshift([`I hold ${faces(held)}`, `I hold ${held.map(code).join(" and ")}`]);
  return [["Yes", "Yes"], ["No", "No"], ...(isBetter ? [propose(best)] : []), ...reports.slice(0, 2)];
}

export function status(view, partner) {
  const heard = view.chat.findLast((line) => !line.mine);
  const [card, hand] = [cardHere(view), cardsThatAre(view.cards, "mine")];
  const owed = [...view.cards.keys()].filter((each) => view.cards[each].asked && canTell(view, each));
  const parts = [
    view.missed && `${partner} is on your square, and was quicker.`,
    heard && view.moves - heard.move < 4 && `${partner} says: “${heard.text}”`,
    view.proposal?.answer === null && !view.proposal.mine && `Answer ${partner}: will you collect ${view.proposal.name}?`,
    owed.length && `${partner} has asked for ${faces(owed)}. Tell it what you know.`,
    card >= 0 && `You are on the ${cardName(card)}${isWanted(view, card) ? ", which is in the proposed run" : ""}.`,
    card >= 0 && isWanted(view, card) && hand.length === view.hand && "Your hand is full: to take it, first drop a card on an empty square.",
  ].filter(Boolean);
  if (parts.length) return parts.join(" ");
  if (view.proposal?.cards.length !== 6) return "Walk onto face-down cards to read them, and agree on a run with your partner.";
  if (hand.filter((each) => isWanted(view, each)).length === view.hand) return `Your part is done. Say what you hold, help to find the rest, or wait for ${partner}.`;
  const missing = view.proposal.cards.filter((each) => !["mine", "partner"].includes(view.cards[each].state));
  return missing.length ? `Still to be picked up, as far as you know: ${faces(missing)}.` : `${partner} must have dropped a card of the run. Ask where it is.`;
}
