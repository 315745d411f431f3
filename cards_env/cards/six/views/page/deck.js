// Cards, runs and places, numbered and named as the game does.
export const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
export const SIGNS = ["♣", "♦", "♥", "♠"];
const SUITS = ["clubs", "diamonds", "hearts", "spades"];
const RUN = 6;

export const suitOf = (card) => Math.floor(card / RANKS.length);
export const rankOf = (card) => RANKS[card % RANKS.length];
export const face = (card) => rankOf(card) + SIGNS[suitOf(card)];
export const code = (card) => rankOf(card) + SUITS[suitOf(card)][0].toUpperCase();
export const cardName = (card) => `${rankOf(card)} of ${SUITS[suitOf(card)]}`;

// The run that begins with this card, or else the highest of its suit.
export function runFrom(card) {
  const first = Math.min(card, (suitOf(card) + 1) * RANKS.length - RUN);
  const cards = Array.from({ length: RUN }, (_, step) => first + step);
  return { cards, name: `${SUITS[suitOf(card)]} ${rankOf(first)} to ${rankOf(cards.at(-1))}` };
}

export const squareName = (view, square) => `row ${Math.floor(square / view.columns)}, column ${square % view.columns}`;
export const squareOf = (view, place) => (place !== null && place >= view.areas.length ? place - view.areas.length : null);
export const placeName = (view, place) => view.areas[place]?.[0] ?? squareName(view, squareOf(view, place));
export const squaresOf = (view, place) => (place === null ? [] : (view.areas[place]?.[1] ?? [squareOf(view, place)]));

export const cardsThatAre = (cards, state) => [...cards.keys()].filter((card) => cards[card].state === state);
export const cardHere = (view) => view.cards.findIndex((note) => note.state === "seen" && squareOf(view, note.place) === view.here);
export const isWanted = (view, card) => !!view.proposal?.cards.includes(card);
