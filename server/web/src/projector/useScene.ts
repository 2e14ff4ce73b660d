import { useEffect, useMemo, useState } from "preact/hooks";
import { themeColors } from "../core/theme";
import type { LoadedEmbedding, SheetColumn } from "../core/wire";
import { normalized } from "./camera";
import type { Colouring } from "./columns";
import { DIMMED, MARKED, NORMAL } from "./dots";
import { packColour, type Scene } from "./paint";
import { settings } from "./settings";
import type { Cloud } from "./types";

/** A larger selection is not labelled, since that would cover it. */
const MAX_LABELLED = 1000;

/** The sprite's image once it has loaded, or null if it cannot. */
export function useSpriteImage({ spriteUrl, key }: LoadedEmbedding): HTMLImageElement | null | undefined {
  const [loaded, setLoaded] = useState<{ key: string; image: HTMLImageElement | null }>();
  useEffect(() => {
    if (!spriteUrl) return;
    const image = new Image();
    image.onload = () => setLoaded({ key, image });
    image.onerror = () => setLoaded({ key, image: null });
    image.src = `${spriteUrl}?${key}`;
    return () => {
      image.onload = image.onerror = null;
    };
  }, [spriteUrl, key]);
  return loaded?.key === key ? loaded.image : undefined;
}

interface SceneInputs {
  dataset: LoadedEmbedding;
  cloud?: Cloud;
  dims: number;
  colouring?: Colouring;
  label: SheetColumn;
  image?: HTMLImageElement | null;
  /** Rows that stand out, most important first. */
  marked: readonly number[];
  focus: number;
}

/** Gathers what a frame needs, redoing only the parts whose inputs changed. */
export function useScene({
  dataset,
  cloud,
  dims,
  colouring,
  label,
  image,
  marked,
  focus,
}: SceneInputs): Scene | undefined {
  const theme = themeColors.value;
  const rows = cloud?.rows;
  const points = useMemo(() => cloud && normalized(cloud.positions, dims), [cloud, dims]);
  const colours = useMemo(() => {
    const packed = new Map<string, number>();
    return Uint32Array.from(rows ?? [], (row) => {
      const css = colouring?.colourOf(row) ?? theme.accent;
      if (!packed.has(css)) packed.set(css, packColour(css));
      return packed.get(css) as number;
    });
  }, [rows, colouring, theme]);
  const marks = useMemo(() => {
    const pointOf = new Int32Array(dataset.points).fill(-1);
    for (let i = 0; rows && i < rows.length; i++) pointOf[rows[i]] = i;
    const found = marked.map((row) => pointOf[row]).filter((i) => i >= 0);
    const emphasis = new Uint8Array(rows?.length ?? 0).fill(marked.length ? DIMMED : NORMAL);
    for (const i of found) emphasis[i] = found.length > MAX_LABELLED ? NORMAL : MARKED;
    return { emphasis, labelled: found.length > MAX_LABELLED ? [] : found, focus: pointOf[focus] ?? -1 };
  }, [rows, marked, focus, dataset.points]);
  const [labelAll, withSprites] = [settings.labels.value, settings.sprites.value];
  return useMemo(() => {
    if (!rows || !points) return undefined;
    const sprite =
      withSprites && image && dataset.sprite ? { ...dataset.sprite, image, framed: Boolean(colouring) } : undefined;
    const labelled = sprite ? marks.labelled.slice(0, Number(marks.focus >= 0)) : marks.labelled;
    return { rows, points, dims, colours, ...marks, labelled, labelAll, labels: label.values, sprite, theme };
  }, [points, colours, marks, labelAll, withSprites, label, image]);
}
