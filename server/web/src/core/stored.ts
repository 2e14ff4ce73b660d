// What the server keeps for the user across nodes and ports. docs/formats.md lists the keys.
import { computed, effect, signal } from "@preact/signals";
import { pageVisible } from "./board";
import { call, connectionCount } from "./rpc";
import type { SavedContents } from "./wire";

const REFRESH_MS = 15_000;

const contents = signal<SavedContents | null>(null);
export const storedValues = computed(() => contents.value?.values ?? {});
export const storedProblems = computed(() => contents.value?.problems ?? []);
export const storedReady = computed(() => contents.value !== null);

let writes = 0;

function accept(next: SavedContents): void {
  if (JSON.stringify(next) !== JSON.stringify(contents.peek())) contents.value = next;
}

async function refresh(): Promise<void> {
  const before = writes;
  const next = await call("views.read").catch(() => null);
  if (next && before === writes) accept(next);
}

/** Reads the store now, and again from time to time for other pages' changes. */
export function followStored(): void {
  effect(() => {
    void connectionCount.value;
    if (!pageVisible.value) return;
    void refresh();
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  });
}

/** Stores values by key; null removes one. */
export async function store(values: Record<string, unknown>): Promise<void> {
  writes++;
  accept(await call("views.write", values));
}
