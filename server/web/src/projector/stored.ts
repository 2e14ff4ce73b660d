// The labels and bookmarks that the user gave a dataset's points. docs/formats.md lists their keys.
import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { toast } from "../components/overlays";
import { readOnly } from "../core/board";
import { messageOf } from "../core/rpc";
import { store, storedValues } from "../core/stored";
import type { LoadedEmbedding } from "../core/wire";
import { type Bookmark, packed, unpacked } from "./bookmarks";

/** What is not stored yet, or cannot be. It lasts as long as the page. */
const unstored = signal<Record<string, unknown>>({});

async function keep(values: Record<string, unknown>): Promise<void> {
  unstored.value = { ...unstored.value, ...values };
  if (readOnly.value) return toast("This server stores nothing, so the change lasts only as long as the page.");
  try {
    await store(values);
    unstored.value = Object.fromEntries(Object.entries(unstored.value).filter(([key, value]) => value !== values[key]));
  } catch (error) {
    toast(`The change lasts only as long as the page, so download it. It was not stored: ${messageOf(error)}`, true);
  }
}

type Kind = "labels" | "bookmark";
const prefixOf = ({ identity }: LoadedEmbedding, kind: Kind) => `embedding/${identity}/${kind}/`;

function entriesOf(dataset: LoadedEmbedding, kind: Kind): [name: string, value: object][] {
  const prefix = prefixOf(dataset, kind);
  return Object.entries({ ...storedValues.value, ...unstored.value }).flatMap(([key, value]) =>
    key.startsWith(prefix) && value && typeof value === "object" ? [[key.slice(prefix.length), value]] : [],
  );
}

/** New labels, by column and row. */
export type Edits = ReadonlyMap<string, ReadonlyMap<number, string>>;

function editsOf(entries: [string, object][]): Edits {
  const byRow = (rowsByLabel: object) =>
    Object.entries(rowsByLabel).flatMap(([label, rows]) =>
      Array.isArray(rows) ? rows.map((row) => [row, label] as const) : [],
    );
  return new Map(entries.map(([column, rowsByLabel]) => [column, new Map(byRow(rowsByLabel))]));
}

export function useEdits(dataset: LoadedEmbedding): Edits {
  // As text, so that storing something else does not restart a supervised layout.
  const text = useMemo(
    () => JSON.stringify(entriesOf(dataset, "labels")),
    [dataset, storedValues.value, unstored.value],
  );
  return useMemo(() => editsOf(JSON.parse(text)), [text]);
}

export function relabel(dataset: LoadedEmbedding, column: string, rows: readonly number[], label: string): void {
  const labels = new Map(editsOf(entriesOf(dataset, "labels")).get(column));
  for (const row of rows) labels.set(row, label);
  const rowsByLabel = new Map<string, number[]>();
  for (const [row, text] of labels) if (!rowsByLabel.get(text)?.push(row)) rowsByLabel.set(text, [row]);
  void keep({ [prefixOf(dataset, "labels") + column]: Object.fromEntries(rowsByLabel) });
}

export function forget(dataset: LoadedEmbedding, kind: Kind, name: string): void {
  void keep({ [prefixOf(dataset, kind) + name]: null });
}

export function ownBookmarks(dataset: LoadedEmbedding): [name: string, bookmark: Bookmark][] {
  return entriesOf(dataset, "bookmark").map(([name, value]) => [name, unpacked(value as Bookmark)]);
}

/** Stores bookmarks under their labels, numbering those that are taken. */
export function addBookmarks(dataset: LoadedEmbedding, added: Bookmark[]): void {
  const taken = new Set(entriesOf(dataset, "bookmark").map(([name]) => name));
  const entries = added.map((bookmark) => {
    const stem = String(bookmark.label || "View");
    let label = stem;
    for (let copy = 2; taken.has(label); copy++) label = `${stem} (${copy})`;
    taken.add(label);
    return [prefixOf(dataset, "bookmark") + label, packed({ ...bookmark, label })];
  });
  void keep(Object.fromEntries(entries));
}
