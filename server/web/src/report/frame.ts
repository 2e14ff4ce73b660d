// Tells the notebook around a frame whether to show the saved picture; server/frame.js has the other side.
import { computed, effect } from "@preact/signals";
import { board, boardError } from "../core/board";
import { connection } from "../core/rpc";

const state = computed(() => {
  const shown = board.value;
  const empty = shown ? !shown.loading && !shown.runCount : connection.value === "lost";
  return empty || boardError.value || connection.value === "denied" ? "tbgo:empty" : "tbgo:live";
});

export function tellNotebook(): void {
  if (parent !== window) effect(() => parent.postMessage(state.value, "*"));
}
