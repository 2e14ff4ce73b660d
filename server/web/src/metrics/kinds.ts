import type { ComponentType } from "preact";
import type { CardSpec } from "./cards";

export interface CardProps {
  card: CardSpec;
  /** Set while the card is shown in full size. */
  expanded?: boolean;
}

export interface CardKind {
  title: string;
  /** Loads the card's component, which wraps its content in a CardFrame. */
  load(): Promise<ComponentType<CardProps>>;
}

/** The cards for every kind of tag but scalars, by the server's name of the kind. */
export const MEDIA_KINDS: Record<string, CardKind> = {
  images: { title: "Images", load: async () => (await import("../media/ImageCard")).ImageCard },
  histograms: { title: "Histograms", load: async () => (await import("../media/HistogramCard")).HistogramCard },
  text: { title: "Text", load: async () => (await import("../media/TextCard")).TextCard },
  audio: { title: "Audio", load: async () => (await import("../media/AudioCard")).AudioCard },
  pr_curves: { title: "PR curves", load: async () => (await import("../media/PRCard")).PRCard },
  mesh: { title: "Meshes", load: async () => (await import("../media/MeshCard")).MeshCard },
};
