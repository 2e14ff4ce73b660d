import type { ComponentType } from "preact";
import type { CardProps, MediaKind } from "../cards/kinds";

/** Loads each kind's component, which wraps its content in a CardFrame. */
export const CARD_LOADERS: Record<MediaKind, () => Promise<ComponentType<CardProps>>> = {
  images: async () => (await import("./ImageCard")).ImageCard,
  histograms: async () => (await import("./HistogramCard")).HistogramCard,
  text: async () => (await import("./TextCard")).TextCard,
  audio: async () => (await import("./AudioCard")).AudioCard,
  pr_curves: async () => (await import("./PRCard")).PRCard,
  mesh: async () => (await import("./MeshCard")).MeshCard,
  tables: async () => (await import("./TableCard")).TableCard,
};
