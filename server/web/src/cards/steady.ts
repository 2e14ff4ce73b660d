// New tags must not move the card that someone is watching.

/** Keeps the items that were there in their order, and puts new ones after them. */
function inKnownOrder<T extends { id: string }>(items: readonly T[], known: readonly { id: string }[] = []): T[] {
  const places = new Map(known.map(({ id }, place) => [id, place]));
  return items.toSorted((a, b) => (places.get(a.id) ?? places.size) - (places.get(b.id) ?? places.size));
}

/** Returns a function that holds sections and their cards in place, for as long as it is given the same reason. */
export function holdingOrder<S extends { id: string; cards: { id: string }[] }>() {
  let last: { reason: string | null; sections: S[] } = { reason: null, sections: [] };
  return (arranged: readonly S[], reason: string | null): S[] => {
    const known = reason !== null && reason === last.reason ? last.sections : undefined;
    const cardsOf = new Map(known?.map(({ id, cards }) => [id, cards]));
    const sections = known
      ? inKnownOrder(arranged, known).map((section) => ({
          ...section,
          cards: inKnownOrder(section.cards, cardsOf.get(section.id)),
        }))
      : [...arranged];
    last = { reason, sections };
    return sections;
  };
}
