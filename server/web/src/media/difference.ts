import { diffLines, diffWordsWithSpace } from "diff";

export interface Piece {
  text: string;
  changed: boolean;
}

export type Block = { kind: "same"; text: string } | { kind: "removed" | "added"; pieces: Piece[] };

/** Past this, the texts are shown as wholly different rather than freeze the page. */
const timeout = 500;

/** Compares by lines, and then by words within the lines that were replaced. */
export function difference(from: string, to: string): Block[] {
  const [before, after] = [from, to].map((text) => (text.endsWith("\n") ? text : `${text}\n`));
  const changes = diffLines(before, after, { timeout }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  const deadline = performance.now() + timeout;
  const blocks: Block[] = [];
  for (let at = 0; at < changes.length; at++) {
    const [{ value, added, removed }, next] = [changes[at], changes[at + 1]];
    const left = deadline - performance.now();
    const words = removed && next?.added && left > 0 && diffWordsWithSpace(value, next.value, { timeout: left });
    if (words) {
      for (const kind of ["removed", "added"] as const) {
        const own = words.filter((word) => word[kind] || !(word.added || word.removed));
        blocks.push({ kind, pieces: own.map((word) => ({ text: word.value, changed: word[kind] })) });
      }
      at++;
    } else if (added || removed)
      blocks.push({ kind: added ? "added" : "removed", pieces: [{ text: value, changed: false }] });
    else blocks.push({ kind: "same", text: value });
  }
  return blocks;
}
