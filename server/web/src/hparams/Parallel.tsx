import { useComputed, useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { fitText } from "../chart/shapes";
import { Popover } from "../components/overlays";
import { followDrag, offsetIn } from "../core/gestures";
import { px, type Size } from "../core/hooks";
import { themeColors } from "../core/theme";
import { own } from "../core/view";
import { colourOf } from "./colours";
import { FieldMenu } from "./FieldMenu";
import { isBounded } from "./filters";
import { Layers, type Plot } from "./Layers";
import { drawLines, strokeRow } from "./marks";
import { axisOf, moveHParam } from "./model";
import type { Axis } from "./scales";
import { brushing, filters, setFilter } from "./settings";
import type { Field } from "./types";

export const AXIS_SPACING = 92;
const MARGIN = 56;
const TOP = 32;
/** The room below the axes for rows without a value. */
const GAP_ROOM = 22;

interface Frame {
  xs: number[];
  spacing: number;
  length: number;
}

function layOut(axes: Axis[], size: Size): Frame & { plot: Plot } {
  const spacing = (size.width - 2 * MARGIN) / Math.max(axes.length - 1, 1);
  const length = size.height - TOP - 8 - (axes.some(({ hasGaps }) => hasGaps) ? GAP_ROOM : 0);
  const xs = axes.map((_, index) => Math.round(MARGIN + index * spacing) + 0.5);
  const ys = axes.map(({ places }) =>
    places.map((place) => TOP + (Number.isNaN(place) ? length + GAP_ROOM : length * (1 - place))),
  );
  const plot: Plot = {
    size,
    fields: axes.map(({ field }) => field),
    dims: true,
    draw: (canvas, rows, colours) => drawLines(canvas, size, { xs, ys }, rows, colours),
    mark(context, row) {
      strokeRow(context, { xs, ys }, row, themeColors.value.surface, 5);
      strokeRow(context, { xs, ys }, row, colourOf(row), 2.6);
    },
    distanceFrom(x, y) {
      const left = Math.floor((x - MARGIN) / spacing);
      const share = (x - xs[left]) / spacing;
      if (left < 0 || left + 1 >= xs.length) return () => Infinity;
      return (row) => Math.abs(ys[left][row] * (1 - share) + ys[left + 1][row] * share - y);
    },
  };
  return { xs, spacing, length, plot };
}

function Brush({ axis, length }: { axis: Axis; length: number }) {
  const { id, title } = axis.field;
  const ref = useRef<HTMLDivElement>(null);
  const dragged = useSignal<[number, number] | null>(null);
  const filter = useComputed(() => own(filters.value, id)).value;
  const extent = dragged.value ?? (filter && isBounded(filter) ? axis.extent(filter) : null);
  const placeOf = (event: PointerEvent) => 1 - offsetIn(ref.current, event).y / length;
  const clear = () => setFilter(id, { from: undefined, to: undefined });
  const press = (down: PointerEvent) => {
    const start = placeOf(down);
    const grip = 5 / length;
    const held = extent?.findIndex((edge) => Math.abs(edge - start) < grip) ?? -1;
    const inside = extent && held < 0 && start > extent[0] && start < extent[1] ? extent : null;
    const anchor = extent && held >= 0 ? extent[1 - held] : start;
    const move = (_dx: number, _dy: number, event: PointerEvent) => {
      const now = placeOf(event);
      const shift = inside ? Math.max(-inside[0], Math.min(1 - inside[1], now - start)) : 0;
      const ends = inside?.map((edge) => edge + shift) ?? [Math.min(anchor, now), Math.max(anchor, now)];
      dragged.value = [Math.max(ends[0], 0), Math.min(ends[1], 1)];
      brushing.value = true;
      setFilter(id, axis.bounds(...dragged.value) ?? { from: undefined, to: undefined });
    };
    down.preventDefault();
    followDrag(down, move, (moved) => {
      if (!moved) clear();
      dragged.value = null;
      brushing.value = false;
    });
  };
  return (
    <div
      ref={ref}
      class="hparams-track"
      data-axis={title}
      title="Drag to filter; click to clear"
      style={px({ top: TOP, height: length })}
      onPointerDown={press}
    >
      {extent && (
        <div
          class="hparams-brush"
          style={px({ bottom: extent[0] * length, height: (extent[1] - extent[0]) * length })}
        />
      )}
    </div>
  );
}

function AxisView({ axis, x, frame }: { axis: Axis; x: number; frame: Frame }) {
  const { field } = axis;
  const { spacing, length } = frame;
  const shift = useSignal(0);
  const drag = (down: PointerEvent) => {
    if (field.measure || (down.target as Element).closest(".popover")) return;
    followDrag(
      down,
      (dx) => (shift.value += dx),
      (moved) => {
        if (!moved) return;
        // The click that ends a drag must not open the menu.
        addEventListener("click", (click) => click.stopPropagation(), {
          capture: true,
          signal: AbortSignal.timeout(50),
        });
        moveHParam(field.id, Math.round(shift.value / spacing));
        shift.value = 0;
      },
    );
  };
  const room = Math.min(spacing, 2 * MARGIN + 40) - 6;
  const labelRoom = Math.min(x, spacing) - 12;
  return (
    <div class={field.measure ? "hparams-axis metric" : "hparams-axis"} style={px({ left: x - 0.5 + shift.value })}>
      <svg class="hparams-ticks" aria-hidden="true">
        <line x1={0.5} x2={0.5} y1={TOP} y2={TOP + length} />
        {axis.ticks(Math.max(2, Math.floor(length / 42))).map(({ place, text }) => (
          <g key={place} transform={`translate(0 ${Math.round(TOP + length * (1 - place)) + 0.5})`}>
            <line x1={-3} x2={0} />
            <text x={-6}>{fitText(text, labelRoom, themeColors.value.font)}</text>
          </g>
        ))}
        {axis.hasGaps && (
          <text x={-6} y={TOP + length + GAP_ROOM}>
            {axis.kind === "log" && (field.levels[0] as number) <= 0 ? "≤ 0, n/a" : "n/a"}
          </text>
        )}
      </svg>
      <Brush axis={axis} length={length} />
      <div class="hparams-axis-title" style={px({ width: room, left: -room / 2 })} onPointerDown={drag}>
        <Popover title={field.title} text={<span class="ellipsis">{field.title}</span>}>
          <FieldMenu field={field} />
        </Popover>
      </div>
    </div>
  );
}

export function Parallel({ fields, size }: { fields: Field[]; size: Size }) {
  const axes = fields.map(axisOf);
  const kept = useRef(axes);
  if (axes.length !== kept.current.length || axes.some((axis, index) => axis !== kept.current[index]))
    kept.current = axes;
  const stable = kept.current;
  const frame = useMemo(() => layOut(stable, size), [stable, size]);
  return (
    <>
      <Layers plot={frame.plot} />
      {axes.map((axis, index) => (
        <AxisView key={axis.field.id} axis={axis} x={frame.xs[index]} frame={frame} />
      ))}
    </>
  );
}
