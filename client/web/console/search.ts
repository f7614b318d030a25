/** Drops case and accents, so that "zoe" finds "Zoë". */
function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Returns a test of whether a text holds every word of the query. The word "#3" finds "#3", and not "#36". */
export function matcherOf(query: string): (text: string) => boolean {
  const words = fold(query).split(/\s+/).filter(Boolean);
  const parts = words.map((word) => (/^#\d+$/.test(word) ? `${word} ` : word));
  return (text) => {
    const folded = parts.length > 0 ? `${fold(text)} ` : "";
    return parts.every((part) => folded.includes(part));
  };
}
