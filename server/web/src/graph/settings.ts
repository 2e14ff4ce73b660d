import { batch, signal } from "@preact/signals";
import { viewChoice, viewSetting } from "../core/view";
import type { GraphPlace } from "../core/wire";

const areIds = (ids: unknown) => Array.isArray(ids) && ids.every(Number.isInteger);

export const run = viewSetting<string>("graph.run", "");
/** The graph's kind and tag. */
export const name = viewSetting<string>("graph.name", "");
export const profileTag = viewSetting<string>("graph.profile", "");
export const colourBy = viewChoice("graph.color", ["structure", "none", "device", "cluster", "time", "memory"]);
/** The open scopes; null until the user changes the server's choice. */
export const open = viewSetting<number[] | null>("graph.open", null, (ids) => ids === null || areIds(ids));
/** Nodes moved out of the flow, or back into it. */
export const moved = viewSetting<number[]>("graph.moved", [], areIds);
/** The selected node; 0, the root, for none. */
export const selected = viewSetting<number>("graph.node", 0, Number.isInteger);
export const tracing = viewSetting<boolean>("graph.trace", false);

/** A file that the user opened, which replaces the logged graphs. */
export const openedFile = signal<{ key: string; name: string } | null>(null);
/** A node to bring into view once it is drawn. */
export const wanted = signal(0);

/** Changes the graph, and forgets the node IDs of the last one. */
export function switchGraph(change: () => void): void {
  batch(() => {
    openedFile.value = null;
    change();
    open.value = null;
    moved.value = [];
    selected.value = 0;
    profileTag.value = "";
  });
}

export const toggled = (ids: number[], id: number) => (ids.includes(id) ? ids.filter((i) => i !== id) : [...ids, id]);

/** Opens the way to a node and selects it. */
export function reveal(place: GraphPlace, alreadyOpen: number[]): void {
  batch(() => {
    open.value = [...new Set([...alreadyOpen, ...place.ancestors])];
    selected.value = wanted.value = place.id;
  });
}
