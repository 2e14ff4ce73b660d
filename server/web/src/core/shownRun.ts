import type { Signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { board } from "./board";

/**
 * The run that a tab shows: the chosen one, or else the first, which then stays while others arrive.
 * `onLost` is called when the shown run is gone, to forget what was selected in it.
 */
export function useShownRun(runs: readonly string[], chosen: Signal<string>, onLost: () => void): string {
  const shown = runs.includes(chosen.value) ? chosen.value : runs[0];
  const loading = board.value?.loading ?? true;
  const last = useRef(shown);
  useLayoutEffect(() => {
    if (shown === undefined) return;
    if (last.current !== undefined && !runs.includes(last.current)) onLost();
    last.current = shown;
    if (!chosen.value && !loading) chosen.value = shown;
  }, [shown, loading, chosen.value]);
  return shown;
}
