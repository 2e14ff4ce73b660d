// Pins are part of the view, and each board also remembers its latest for the next visit.
import { effect } from "@preact/signals";
import { attempt } from "../components/overlays";
import { board, readOnly } from "../core/board";
import { store, storedReady, storedValues } from "../core/stored";
import { currentView, isStringList, toggled } from "../core/view";
import { pins } from "./settings";

const storedKey = () => `pins/${board.peek()?.id}`;

export function togglePin(id: string): void {
  pins.value = toggled(pins.value, id);
  if (!readOnly.value) attempt(() => store({ [storedKey()]: pins.value.length ? pins.value : null }));
}

/** TensorBoard's links carry `pinnedCards`. */
function pinsOfTensorBoard(text: string): string[] {
  try {
    return (JSON.parse(text) as { plugin: string; tag: string }[]).map(({ plugin, tag }) => `${plugin}:${tag}`);
  } catch {
    return [];
  }
}

// A link that describes a view shows exactly that view.
const { tab: _, ...described } = currentView();
if (described.pinnedCards && !described.pins) pins.value = pinsOfTensorBoard(described.pinnedCards);
let restored = Object.keys(described).length > 0;
effect(() => {
  if (restored || !storedReady.value || !board.value) return;
  restored = true;
  const remembered = storedValues.peek()[storedKey()];
  if (isStringList(remembered) && !pins.peek().length) pins.value = remembered;
});
