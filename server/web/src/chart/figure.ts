import { barScene, isOnePointEach } from "./barScene";
import { type Axes, lineScene, type SceneColors } from "./lineScene";
import type { StyledLine } from "./lines";
import { titleWithN } from "./members";
import { fitText, rectangle, type Shape, textWidth, toSvg } from "./shapes";

const PAPER: SceneColors = {
  surface: "#ffffff",
  grid: "#e6e8ec",
  borderStrong: "#8a919c",
  text: "#111418",
  muted: "#3d434d",
  font: "Helvetica, Arial, sans-serif",
};

const [WIDTH, PLOT_HEIGHT, MARGIN, TOP, LEGEND_ROW, MAX_LEGEND] = [560, 300, 26, 30, 16, 48];

export interface Labels {
  title: string;
  x: string;
  y: string;
  /** How the curves were made, such as the smoothing. */
  caption: string;
}

function legend(lines: readonly StyledLine[], top: number): { shapes: Shape[]; bottom: number } {
  const shapes: Shape[] = [];
  let [x, y] = [MARGIN, top];
  const place = (text: string, indent: number) => {
    const width = indent + textWidth(text, PAPER.font);
    if (x > MARGIN && x + width > WIDTH - 12) [x, y] = [MARGIN, y + LEGEND_ROW];
    shapes.push({ kind: "text", x: x + indent, y, text, align: "start", color: PAPER.text });
    x += width + 16;
    return x - width - 16;
  };
  for (const line of lines.slice(0, MAX_LEGEND)) {
    const { color, dash } = line;
    const left = place(fitText(titleWithN(line), WIDTH - 80, PAPER.font), 25);
    shapes.push({ kind: "path", points: [left, y, left + 20, y], color, dash, width: 2 });
  }
  if (lines.length > MAX_LEGEND) place(`and ${lines.length - MAX_LEGEND} more`, 0);
  return { shapes, bottom: lines.length ? y + LEGEND_ROW : top };
}

/** The chart as an SVG document for print: white, with its labels and legend. */
export function figureSvg(lines: readonly StyledLine[], axes: Axes, labels: Labels): string {
  const size = { width: WIDTH - MARGIN - 8, height: PLOT_HEIGHT };
  const bars = isOnePointEach(lines);
  const scene = bars ? barScene(lines, size, PAPER) : lineScene(lines, axes, size, PAPER);
  const below = TOP + PLOT_HEIGHT;
  const key = legend(bars ? [] : lines.filter((line) => !line.faint), below + 30);
  const caption = [labels.caption, "clipped" in scene && scene.clipped && "Arrows mark points beyond the axis."]
    .filter(Boolean)
    .join(" ");
  const height = key.bottom + (caption ? LEGEND_ROW : 0);
  const text = (content: string, x: number, y: number, more: object = {}): Shape => ({
    kind: "text",
    x,
    y,
    text: content,
    align: "middle",
    size: 11.5,
    color: PAPER.text,
    ...more,
  });
  return toSvg(
    [
      rectangle({ left: 0, top: 0, right: WIDTH, bottom: height }, PAPER.surface),
      text(labels.title, WIDTH / 2, 16, { size: 13, bold: true }),
      { kind: "shift", x: MARGIN, y: TOP, shapes: scene.shapes },
      text(bars ? labels.y : labels.x, MARGIN + size.width / 2 + 12, below + 8),
      ...(bars ? [] : [text(labels.y, 13, TOP + PLOT_HEIGHT / 2 - 8, { upright: true })]),
      ...key.shapes,
      text(caption, MARGIN, key.bottom + 2, { align: "start", size: 9.5, color: PAPER.muted }),
    ],
    WIDTH,
    height,
    PAPER.font,
  );
}
