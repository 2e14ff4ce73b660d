import { batch, useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { type Box, fitText } from "../chart/shapes";
import { followDrag, offsetIn } from "../core/gestures";
import { px, type Size } from "../core/hooks";
import { themeColors } from "../core/theme";
import { colourOf } from "./colours";
import { seededRandom } from "./forest";
import { Layers, type Plot } from "./Layers";
import { drawDots, fillDot, type Points } from "./marks";
import { axisOf, passing, wentNaN } from "./model";
import { paretoFront } from "./pareto";
import type { Axis } from "./scales";
import { brushing, goalOf, hasGoal, setFilter } from "./settings";
import type { Field } from "./types";

export const Y_LABELS = 50;
export const X_LABELS = 18;
const EDGE = 6;
/** The room beside an axis for rows without a value. */
const GAP_ROOM = 18;

/** Rows of one category are spread a little, so that they do not hide each other. */
function pixelsOf({ places, kind, field }: Axis, from: number, to: number, gap: number): Float32Array {
  const random = seededRandom(Math.round(to));
  const jitter = kind === "levels" ? Math.min(0.4 / field.levels.length, 0.12) : 0;
  return places.map((place) => (Number.isNaN(place) ? gap : from + (to - from) * (place + jitter * (random() - 0.5))));
}

function layOut(x: Axis, y: Axis, size: Size, left: number, bottom: number) {
  const box: Box = {
    left: left + (x.hasGaps ? GAP_ROOM : 0),
    right: size.width - EDGE,
    top: EDGE,
    bottom: size.height - bottom - (y.hasGaps ? GAP_ROOM : 0),
  };
  const points: Points = {
    xs: pixelsOf(x, box.left, box.right, box.left - GAP_ROOM / 2),
    ys: pixelsOf(y, box.bottom, box.top, box.bottom + GAP_ROOM / 2),
  };
  const { xs, ys } = points;
  const plot: Plot = {
    size,
    fields: [...new Set([y.field, x.field])],
    draw: (canvas, rows, colours) => drawDots(canvas, size, points, rows, colours),
    mark(context, row) {
      fillDot(context, xs[row], ys[row], 6.5, themeColors.value.text);
      fillDot(context, xs[row], ys[row], 5, themeColors.value.surface);
      fillDot(context, xs[row], ys[row], 4, colourOf(row));
    },
    distanceFrom: (atX, atY) => (row) => Math.hypot(xs[row] - atX, ys[row] - atY),
  };
  return { box, points, plot };
}

/** Words have no better end, and nor have some metrics. */
export const hasFront = (x: Field, y: Field) => x.numeric && y.numeric && x !== y && hasGoal(x) && hasGoal(y);

export function frontOf(x: Field, y: Field): number[] {
  return hasFront(x, y)
    ? paretoFront(
        passing.value.filter((row) => !wentNaN(row)),
        x,
        goalOf(x),
        y,
        goalOf(y),
      )
    : [];
}

function Front({ x, y, points: { xs, ys } }: { x: Field; y: Field; points: Points }) {
  const front = frontOf(x, y).slice(0, 500);
  const steps = front.map((row, index) => (index ? `H${xs[row]}V${ys[row]}` : `M${xs[row]} ${ys[row]}`));
  return (
    <svg class="hparams-front" aria-hidden="true">
      <path d={steps.join("")} />
      {front.map((row) => (
        <circle key={row} cx={xs[row]} cy={ys[row]} r={5.5} />
      ))}
    </svg>
  );
}

interface ScatterProps {
  x: Field;
  y: Field;
  size: Size;
  front: boolean;
  /** In a matrix, only the outer plots have labels. */
  xLabels?: boolean;
  yLabels?: boolean;
}

export function Scatter({ size: { width, height }, front, xLabels = true, yLabels = true, ...fields }: ScatterProps) {
  const ref = useRef<HTMLDivElement>(null);
  const [x, y] = [axisOf(fields.x), axisOf(fields.y)];
  const [left, bottom] = [yLabels ? Y_LABELS : EDGE, xLabels ? X_LABELS : EDGE];
  const { box, points, plot } = useMemo(
    () => layOut(x, y, { width, height }, left, bottom),
    [x, y, width, height, left, bottom],
  );
  const [across, down] = [box.right - box.left, box.bottom - box.top];
  const brush = useSignal<Record<string, number> | null>(null);
  const press = (start: PointerEvent, click: () => void) => {
    const from = offsetIn(ref.current, start);
    const move = (_dx: number, _dy: number, event: PointerEvent) => {
      const to = offsetIn(ref.current, event);
      const [[x0, x1], [y0, y1]] = [
        [from.x, to.x],
        [from.y, to.y],
      ].map((ends) => ends.sort((a, b) => a - b));
      const open = { from: undefined, to: undefined };
      batch(() => {
        brush.value = { left: x0, top: y0, width: x1 - x0, height: y1 - y0 };
        brushing.value = true;
        setFilter(x.field.id, x.bounds((x0 - box.left) / across, (x1 - box.left) / across) ?? open);
        setFilter(y.field.id, y.bounds((box.bottom - y1) / down, (box.bottom - y0) / down) ?? open);
      });
    };
    start.preventDefault();
    followDrag(start, move, (moved) => {
      if (!moved) click();
      brush.value = null;
      brushing.value = false;
    });
  };
  const { font } = themeColors.value;
  const xTicks = x.ticks(Math.max(2, Math.floor(across / 110)));
  return (
    <div ref={ref} class="hparams-scatter" style={px({ width, height })}>
      <svg class="hparams-ticks ruled" aria-hidden="true">
        <rect x={box.left + 0.5} y={box.top + 0.5} width={across} height={down} />
        {xTicks.map(({ place, text }) => (
          <g key={place} transform={`translate(${Math.round(box.left + place * across) + 0.5})`}>
            <line y1={box.top} y2={box.bottom} />
            <text class="below" y={height - 8}>
              {xLabels && fitText(text, across / xTicks.length, font)}
            </text>
          </g>
        ))}
        {y.ticks(Math.max(2, Math.floor(down / 44))).map(({ place, text }) => (
          <g key={place} transform={`translate(0 ${Math.round(box.bottom - place * down) + 0.5})`}>
            <line x1={box.left} x2={box.right} />
            <text x={left - 5}>{yLabels && fitText(text, left - 6, font)}</text>
          </g>
        ))}
        <text class="below" x={left + 4} y={height - 8}>
          {x.hasGaps && xLabels && "n/a"}
        </text>
        <text x={left - 5} y={box.bottom + GAP_ROOM / 2 + 2}>
          {y.hasGaps && yLabels && "n/a"}
        </text>
      </svg>
      <Layers plot={plot} onPress={press} />
      {front && <Front x={x.field} y={y.field} points={points} />}

      {brush.value && <div class="hparams-brush" style={px(brush.value)} />}
    </div>
  );
}
