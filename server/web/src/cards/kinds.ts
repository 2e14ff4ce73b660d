import type { CardSpec } from "./cards";

export interface CardProps {
  card: CardSpec;
  /** Set while the card is shown in full size. */
  expanded?: boolean;
}

/** The title of every kind of card but scalars, by the server's name of the kind. */
export const MEDIA_KINDS = {
  images: "Images",
  histograms: "Histograms",
  text: "Text",
  audio: "Audio",
  pr_curves: "PR curves",
  mesh: "Meshes",
  tables: "Tables",
};

export type MediaKind = keyof typeof MEDIA_KINDS;
