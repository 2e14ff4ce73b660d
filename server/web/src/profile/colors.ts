/** One colour a cause, in the server's order. Input is warm, so that it stands out from work. */
export const CAUSE_COLORS = [
  "#3b7dd8",
  "#7fb8ec",
  "#9b6fd6",
  "#e8642c",
  "#f3b04a",
  "#d169a4",
  "#8ccfc0",
  "#2a9d8a",
  "#a3aab5",
];
export const INPUT_CAUSES = [3, 4];
export const OTHER_CAUSE = 8;

const HUES = [210, 172, 28, 265, 140, 340, 48, 192, 235, 100, 10, 300];

/** A light fill that dark text reads on. A name keeps its colour everywhere; numbering does not change it. */
export function nameColor(name: string, dark: boolean): string {
  let hash = 7;
  for (const character of name.replace(/\d+$/, "")) hash = (Math.imul(hash, 31) + character.charCodeAt(0)) >>> 0;
  const lightness = (dark ? 62 : 74) + ((hash >>> 8) % 3) * 4;
  return `hsl(${HUES[hash % HUES.length]} ${dark ? 42 : 58}% ${lightness}%)`;
}

export const SPAN_TEXT = "#14181f";
