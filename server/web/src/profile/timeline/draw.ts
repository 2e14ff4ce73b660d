import { scaleLinear } from "d3-scale";
import { formatCount } from "../../core/format";
import type { ThemeColors } from "../../core/theme";
import type { ProfileDetails, ProfileLayout, ProfilePlace, ProfileViewport } from "../../core/wire";
import { nameColor, SPAN_TEXT } from "../colors";
import { formatNs, formatTick } from "../units";
import { type Band, bandsWithin, type Range, ROW, RULER, rowTop } from "./geometry";

/** A dragged rectangle: a range of time on some tracks. */
export type Area = Range & { tracks: number[] };

export type Scene = {
  width: number;
  height: number;
  gutter: number;
  scroll: number;
  range: Range;
  layout: ProfileLayout;
  bands: Band[];
  viewport: ProfileViewport | undefined;
  picked: ProfileDetails | undefined;
  area: Area | null;
  palette: ThemeColors;
  dark: boolean;
};

type Pen = CanvasRenderingContext2D;
type Scale = (time: number) => number;

export function draw(pen: Pen, scene: Scene) {
  const { width, height, gutter, range, palette } = scene;
  const scale = scaleLinear([range.start, range.end], [gutter, width]);
  const ticks = scale.ticks(Math.max(2, (width - gutter) / 130)).filter((tick) => tick >= 0);
  const visible = bandsWithin(scene.bands, scene.scroll, scene.scroll + height);
  pen.font = `11px ${palette.font}`;
  pen.textBaseline = "middle";
  fill(pen, palette.surface, 0, 0, width, height);
  for (const tick of ticks) fill(pen, palette.grid, Math.round(scale(tick)), 0, 1, height);

  pen.save();
  pen.translate(0, RULER - scene.scroll);
  drawSpans(pen, scene, visible, scale);
  drawArea(pen, scene, visible, scale);
  fill(pen, palette.surface, 0, scene.scroll, gutter, height);
  fill(pen, palette.border, gutter - 1, scene.scroll, 1, height);
  for (const band of visible) drawTitle(pen, scene, band);
  pen.beginPath();
  pen.rect(gutter, scene.scroll, width, height);
  pen.clip();
  drawPicked(pen, scene, scale);
  pen.restore();
  drawRuler(pen, scene, ticks, scale);
}

function fill(pen: Pen, color: string, x: number, y: number, width: number, height: number) {
  pen.fillStyle = color;
  pen.fillRect(x, y, width, height);
}

/** Writes as much of a text as fits. */
function write(pen: Pen, color: string, text: string, x: number, y: number, room: number) {
  if (room < 16) return;
  let shown = text.slice(0, room / 3);
  const needed = pen.measureText(shown).width;
  if (needed > room || shown !== text) shown = `${shown.slice(0, Math.max(1, (shown.length * room) / needed - 2))}…`;
  pen.fillStyle = color;
  pen.fillText(shown, x, y, room);
}

/** A range's left edge and width in pixels, cut to the plot and at least one pixel wide. */
function extent(scene: Scene, scale: Scale, start: number, end: number): [number, number] {
  const left = Math.max(scale(start), scene.gutter - 2);
  return [left, Math.max(1, Math.min(scale(end), scene.width + 2) - left)];
}

function drawSpans(pen: Pen, scene: Scene, visible: Band[], scale: Scale) {
  const { viewport, range, palette } = scene;
  if (!viewport) return;
  const colors = viewport.names.map((name, index) =>
    (viewport.matches?.[index] ?? true) ? nameColor(name, scene.dark) : palette.border,
  );
  for (const band of visible) {
    if (band.track === null) continue;
    const rows = viewport.tracks.find((view) => view.track === band.track)?.rows ?? [];
    rows.slice(0, band.rows).forEach((boxes, row) => {
      const top = rowTop(band, row);
      if (top + ROW < scene.scroll || top > scene.scroll + scene.height) return;
      for (let i = 0; i < boxes.length; i += 5) {
        const start = boxes[i];
        const end = start + boxes[i + 1];
        if (end < range.start || start > range.end) continue;
        const name = boxes[i + 2];
        const color = colors[name];
        const [left, width] = extent(scene, scale, start, end);
        fill(pen, color, left, top, width > 4 ? width - 1 : width, ROW - 1);
        if (boxes[i + 3] === 1) {
          const ink = color === palette.border ? palette.muted : SPAN_TEXT;
          write(pen, ink, viewport.names[name], left + 5, top + ROW / 2, width - 9);
        }
      }
    });
  }
}

function drawArea(pen: Pen, scene: Scene, visible: Band[], scale: Scale) {
  const { area, palette } = scene;
  if (!area || area.end < scene.range.start) return;
  const [left, width] = extent(scene, scale, area.start, area.end);
  for (const band of visible) {
    if (band.track === null || !area.tracks.includes(band.track)) continue;
    pen.globalAlpha = 0.16;
    fill(pen, palette.accent, left, band.top, width, band.height);
    pen.globalAlpha = 1;
    pen.fillRect(left, band.top, 1, band.height);
    pen.fillRect(left + width, band.top, 1, band.height);
  }
}

function drawPicked(pen: Pen, scene: Scene, scale: Scale) {
  const { picked, palette } = scene;
  if (!picked) return;
  const topOf = (place: ProfilePlace) => {
    const band = scene.bands.find((candidate) => candidate.track === place.track);
    return band && rowTop(band, place.row);
  };
  pen.strokeStyle = pen.fillStyle = palette.text;
  pen.lineWidth = 1;
  for (const [from, to] of picked.arrows) {
    const [fromTop, toTop] = [topOf(from), topOf(to)];
    if (fromTop === undefined || toTop === undefined) continue;
    // Canvases lose curves whose ends lie millions of pixels away.
    const [x0, x1] = [from, to].map((place) => Math.min(Math.max(scale(place.start), -1e4), 1e4)) as [number, number];
    const [y0, y1] = [fromTop + ROW / 2, toTop + ROW / 2];
    const bend = Math.max(24, (x1 - x0) / 2);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0 + bend, y0, x1 - bend, y1, x1 - 4, y1);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x1, y1);
    pen.lineTo(x1 - 6, y1 - 3.5);
    pen.lineTo(x1 - 6, y1 + 3.5);
    pen.fill();
  }
  const top = topOf(picked);
  if (top === undefined || picked.end < scene.range.start) return;
  const [left, width] = extent(scene, scale, picked.start, picked.end);
  pen.lineWidth = 2;
  pen.strokeRect(left, top, width, ROW - 1);
}

function drawTitle(pen: Pen, { palette, width, gutter }: Scene, band: Band) {
  const foldable = band.track === null || band.folded || band.rows > 1;
  const indent = band.track === null ? 9 : 17;
  if (band.track === null) fill(pen, palette.surface2, 0, band.top, width, band.height);
  fill(pen, palette.border, 0, band.top + band.height - 1, width, 1);
  const middle = band.top + 10.5;
  if (foldable) {
    pen.fillStyle = palette.muted;
    pen.beginPath();
    pen.moveTo(indent - (band.folded ? 1 : 3), middle - (band.folded ? 4 : 2));
    pen.lineTo(indent + 4, middle - (band.folded ? 0 : 2));
    pen.lineTo(indent + (band.folded ? -1 : 0.5), middle + (band.folded ? 4 : 3));
    pen.fill();
  }
  pen.font = `${band.track === null ? 600 : 400} 11px ${palette.font}`;
  write(pen, palette.text, band.title, indent + 10, middle, (band.track === null ? width : gutter) - indent - 16);
}

function drawRuler(pen: Pen, scene: Scene, ticks: number[], scale: Scale) {
  const { palette, width, gutter, range, layout, area } = scene;
  pen.font = `11px ${palette.font}`;
  fill(pen, palette.surface, 0, 0, width, RULER);
  const spacing = (ticks[1] ?? range.end) - (ticks[0] ?? range.start);
  for (const tick of ticks) {
    const x = Math.round(scale(tick));
    fill(pen, palette.border, x, 3, 1, 14);
    write(pen, palette.muted, formatTick(tick, spacing, range.end), x + 4, 10, x > width - 50 ? 0 : 120);
  }
  for (const step of layout.steps) {
    if (step.end < range.start || step.start > range.end) continue;
    const [left, length] = extent(scene, scale, step.start, step.end);
    pen.globalAlpha = 0.18;
    fill(pen, palette.accent, left, 20, Math.max(1, length - 2), 15);
    pen.globalAlpha = 1;
    write(pen, palette.text, step.name, left + 5, 28, length - 9);
  }
  if (area && area.end >= range.start) {
    const [left, length] = extent(scene, scale, area.start, area.end);
    fill(pen, palette.accent, left, 17, length, 2);
  }
  fill(pen, palette.surface, 0, 0, gutter, RULER);
  const extentText = area
    ? `${formatNs(area.end - area.start)} selected`
    : `${formatNs(range.end - range.start)} shown`;
  write(pen, palette.muted, extentText, 8, 10, gutter - 12);
  if (layout.steps.length > 0)
    write(pen, palette.muted, `Steps (${formatCount(layout.steps.length)})`, 8, 28, gutter - 12);
  fill(pen, palette.border, gutter - 1, 0, 1, RULER);
  fill(pen, palette.border, 0, RULER - 1, width, 1);
}
