import { download, svgToPng } from "../core/download";
import { themeColors } from "../core/theme";
import type { Size } from "./types";

// Wide enough for the shape beside the last edge.
const MARGIN = 80;

/** Saves all that is open, whatever part of it is on the screen. */
export async function savePicture(name: string, size: Size, format: "svg" | "png"): Promise<void> {
  const drawing = document.querySelector(".graph-drawing");
  if (!drawing) return;
  const [width, height] = [Math.ceil(size.width) + 2 * MARGIN, Math.ceil(size.height) + MARGIN];
  // Names are logged text, and XML allows few control characters.
  const shapes = new XMLSerializer().serializeToString(drawing).replace(/[^\P{Cc}\n]/gu, " ");
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">` +
    `<rect width="100%" height="100%" fill="${themeColors.value.surface}"/>` +
    `<g transform="translate(${MARGIN} ${MARGIN / 2})">${shapes}</g></svg>`;
  download(`${name}.${format}`, format === "svg" ? svg : await svgToPng(svg, 2), "image/svg+xml");
}
