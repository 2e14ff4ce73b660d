import { useSignal } from "@preact/signals";
import { Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Tooltip } from "../components/overlays";
import { offsetIn } from "../core/gestures";
import { prepareCanvas, type Size } from "../core/hooks";
import { themeColors } from "../core/theme";
import { type Colouring, colouring, drawOrder, faded } from "./colours";
import { formatLevel } from "./fields";
import { allRows, rows, selectedRows, titleOf, toggleRow } from "./model";
import { brushing, hovered } from "./settings";
import type { Field } from "./types";

const MAX_MARKED = 200;
const MAX_FACTS = 14;
/** How near, in pixels, the pointer must be to a row's mark. */
const REACH = 10;

/** A plot's geometry. A new one is drawn anew. */
export interface Plot {
  size: Size;
  fields: Field[];
  draw(canvas: HTMLCanvasElement, rows: readonly number[], colours: Colouring): void;
  mark(context: CanvasRenderingContext2D, row: number): void;
  /** Returns a function that gives each row's distance from a point. */
  distanceFrom(x: number, y: number): (row: number) => number;
  /** Whether unselected rows recede while some are selected. */
  dims?: boolean;
}

function Marks({ plot }: { plot: Plot }) {
  const ref = useRef<HTMLCanvasElement>(null);
  const [selected, over, colours] = [selectedRows.value, hovered.value, colouring.value];
  useLayoutEffect(() => {
    if (!ref.current) return;
    const context = prepareCanvas(ref.current, plot.size);
    for (const row of selected.slice(0, MAX_MARKED)) plot.mark(context, row);
    if (over !== null && over < rows.peek().length) plot.mark(context, over);
  }, [plot, selected, over, colours, themeColors.value]);
  return <canvas ref={ref} class="chart-canvas" />;
}

function Rows({ plot, shown, colours, opacity }: { plot: Plot; shown: number[]; colours: Colouring; opacity: number }) {
  const ref = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (ref.current) plot.draw(ref.current, shown, colours);
  }, [plot, shown, colours]);
  return <canvas ref={ref} class="chart-canvas" style={{ opacity }} />;
}

function RowTooltip({ row, fields, x, y }: { row: number; fields: Field[]; x: number; y: number }) {
  const metricsFirst = fields.toSorted((a, b) => Number(!a.measure) - Number(!b.measure));
  return (
    <Tooltip x={x} y={y}>
      <b>{titleOf(row)}</b>
      <dl class="facts hparams-facts">
        {metricsFirst.slice(0, MAX_FACTS).map((field) => (
          <Fragment key={field.id}>
            <dt>{field.title}</dt>
            <dd class="ellipsis">{formatLevel(field, field.values[row]) || "–"}</dd>
          </Fragment>
        ))}
      </dl>
    </Tooltip>
  );
}

function nearestRow(plot: Plot, event: PointerEvent, within: Element | null): number | null {
  const { x, y } = offsetIn(within, event);
  const distanceOf = plot.distanceFrom(x, y);
  let [nearest, least]: [number | null, number] = [null, REACH];
  for (const row of drawOrder.peek()) {
    const distance = distanceOf(row);
    if (distance <= least) [nearest, least] = [row, distance];
  }
  return nearest;
}

interface LayersProps {
  plot: Plot;
  /** Takes over a press, and calls `click` if it turns out to be one. */
  onPress?(event: PointerEvent, click: () => void): void;
}

/** Filtered-out rows, passing rows and marked rows, each redrawn only when it changes; and hovering and picking. */
export function Layers({ plot, onPress = (_, click) => click() }: LayersProps) {
  const ref = useRef<HTMLDivElement>(null);
  const pointer = useSignal<{ x: number; y: number; row: number } | null>(null);
  const hover = (event: PointerEvent) => {
    const row = event.type === "pointerleave" || brushing.value ? null : nearestRow(plot, event, ref.current);
    hovered.value = row;
    pointer.value = row === null ? null : { x: event.clientX, y: event.clientY, row };
  };
  const press = (event: PointerEvent) => {
    const row = nearestRow(plot, event, ref.current);
    if (event.button === 0) onPress(event, () => row !== null && toggleRow(row));
  };
  const dimmed = plot.dims && selectedRows.value.length > 0 && selectedRows.value.length <= MAX_MARKED;
  return (
    <div ref={ref} class="hparams-layers" onPointerMove={hover} onPointerLeave={hover} onPointerDown={press}>
      {drawOrder.value.length < allRows.value.length && (
        <Rows key="faded" plot={plot} shown={allRows.value} colours={faded.value} opacity={0.8} />
      )}
      <Rows key="passing" plot={plot} shown={drawOrder.value} colours={colouring.value} opacity={dimmed ? 0.35 : 1} />
      <Marks plot={plot} />
      {pointer.value && <RowTooltip fields={plot.fields} {...pointer.value} />}
    </div>
  );
}
