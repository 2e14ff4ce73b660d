import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatNumber } from "../core/format";
import { prepareCanvas, type Size } from "../core/hooks";
import { themeColors } from "../core/theme";
import { hoveredRun } from "../runs/selection";
import { barScene } from "./barScene";
import { ChartTooltip } from "./ChartTooltip";
import { isHighlighted } from "./LineChart";
import type { StyledLine } from "./lines";
import { titleWithN } from "./members";
import { paint, rectangle } from "./shapes";

/** Lines of one point each, as sorted bars. It fills a positioned parent. */
export function BarChart(props: { label: string; lines: readonly StyledLine[]; size: Size; axis?: string }) {
  const { label, lines, size, axis = "step" } = props;
  const ref = useRef<HTMLCanvasElement>(null);
  const [pointer, setPointer] = useState<{ x: number; y: number; line: StyledLine } | null>(null);
  const colors = themeColors.value;
  const hovered = hoveredRun.value;
  const { shapes, bars } = useMemo(() => barScene(lines, size, colors), [lines, size, colors]);
  useLayoutEffect(() => {
    const strips = bars
      .filter(({ line }) => isHighlighted(line, hovered))
      .map(({ strip }) => rectangle(strip, colors.text, 0.08));
    if (ref.current) paint(prepareCanvas(ref.current, size), [...strips, ...shapes], colors.font);
  }, [shapes, bars, hovered, size, colors]);

  const hover = (event: PointerEvent | null) => {
    const [x, y] = [event?.offsetX ?? -1, event?.offsetY ?? -1];
    const line = bars.find(
      ({ strip }) => x >= strip.left && x < strip.right && y >= strip.top && y < strip.bottom,
    )?.line;
    hoveredRun.value = line?.run ?? null;
    setPointer(event && line ? { x: event.clientX, y: event.clientY, line } : null);
  };
  const summary = bars.slice(0, 20).map(({ line }) => `${titleWithN(line)}: ${formatNumber(line.y[0])}`);
  return (
    <>
      <canvas
        ref={ref}
        class="chart-canvas chart-bars"
        role="img"
        aria-label={`${label}. ${summary.join("; ")}`}
        onPointerMove={hover}
        onPointerLeave={() => hover(null)}
      />
      {pointer && (
        <ChartTooltip axis={axis} x={pointer.x} y={pointer.y} hits={[{ ...pointer, index: 0, distance: 0 }]} />
      )}
    </>
  );
}
