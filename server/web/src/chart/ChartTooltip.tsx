import { axisInfo } from "../cards/settings";
import { Tooltip } from "../components/overlays";
import { digitsToTellApart, formatCount, formatDuration, formatNumber, formatTime } from "../core/format";
import { viewChoice, viewSetting } from "../core/view";
import { shownByName } from "../runs/model";
import type { Hit } from "./hover";
import type { StyledLine } from "./lines";
import { countText } from "./members";

export const tooltipOrder = viewChoice("tooltipOrder", ["nearest", "descending", "ascending", "name"]);
export const tooltipRows = viewSetting("tooltipRows", 10, (rows) => rows >= 1);

export function LineKey({ line }: { line: Pick<StyledLine, "color" | "dash"> }) {
  return (
    <svg class="chart-key" width="16" height="6" aria-hidden="true">
      <path d="M0 3h16" stroke={line.color} stroke-width="2.5" stroke-dasharray={line.dash?.join(" ")} />
    </svg>
  );
}

type Point = Pick<Hit, "line" | "index">;

export const valueAt = ({ line, index }: Point) => (line.raw ?? line.y)[index];
/** Undefined where the format records no times. */
export const wallAt = ({ line, index }: Point) =>
  line.wall && !Number.isNaN(line.wall[index]) ? line.wallBase + line.wall[index] : undefined;

/** A group has no steps of its own, unless they are its x. */
export function stepText({ line, index }: Point, axis: string): string {
  if (line.step) return formatCount(line.step[index]);
  return axis === "step" ? formatCount(line.x[index]) : "";
}

/** The title of an x axis other than the step, and a point's place on it. */
export function placeOn(axis: string): { title: string; text(point: Point): string } {
  const { title, unit } = axis === "arrival" ? { title: "Point", unit: "count" } : axisInfo(axis);
  const format =
    unit === "time" ? formatTime : unit === "duration" ? formatDuration : (x: number) => formatNumber(x, 6);
  return { title, text: ({ line, index }) => format(line.x[index]) };
}

/** How many runs or writers stand behind a point. */
export const nText = ({ line, index }: Point) =>
  line.members ? countText(line.n?.[index] ?? 0, line.members) : String(line.n?.[index] || "");

export function relativeText(point: Point): string {
  const [wall, start] = [wallAt(point), shownByName.value.get(point.line.run)?.start];
  return wall === undefined || !start ? "" : formatDuration(Math.max(wall - start, 0));
}

function pick(hits: readonly Hit[]): Hit[] {
  const shown = [...hits].sort((a, b) => a.distance - b.distance).slice(0, tooltipRows.value);
  const drawn = ({ line, index }: Hit) => line.y[index];
  if (tooltipOrder.value === "name") return hits.filter((hit) => shown.includes(hit));
  if (tooltipOrder.value === "nearest") return shown;
  return shown.sort((a, b) => (drawn(a) - drawn(b)) * (tooltipOrder.value === "ascending" ? 1 : -1));
}

export function ChartTooltip(props: { x: number; y: number; axis: string; hits: readonly Hit[]; nearest?: Hit }) {
  const hits = pick(props.hits);
  const around = ({ line, index }: Hit) => [-1, 0, 1].map((offset) => valueAt({ line, index: index + offset }));
  const digits = Math.max(
    digitsToTellApart(hits.map(valueAt), 5),
    digitsToTellApart(around(props.nearest ?? hits[0]), 5),
  );
  const number = (value?: number) => (value === undefined ? "" : formatNumber(value, digits));
  const any = (has: (line: StyledLine) => unknown) => hits.some(({ line }) => has(line));
  const columns = [
    any((line) => line.raw) && {
      title: "Smoothed",
      text: ({ line, index }: Hit) => (line.raw ? number(line.y[index]) : ""),
    },
    { title: any((line) => line.raw) ? "Raw" : "Value", text: (hit: Hit) => number(valueAt(hit)) },
    any((line) => line.banded) && {
      title: any((line) => line.smoothedBand) ? "Smoothed band" : "Band",
      text: ({ line, index }: Hit) =>
        line.low ? `${formatNumber(line.low[index])} – ${formatNumber(line.high?.[index] ?? 0)}` : "",
    },
    any((line) => line.members || line.writers) && {
      title: "n",
      text: nText,
    },
    (props.axis === "step" || any((line) => line.step)) && {
      title: "Step",
      text: (hit: Hit) => stepText(hit, props.axis),
    },
    props.axis !== "step" && (any((line) => line.members) || props.axis.startsWith("tag:")) && placeOn(props.axis),
    any((line) => line.wall) && { title: "Relative", text: relativeText },
  ].filter((column) => column !== false);
  const wall = wallAt(props.nearest ?? hits[0]);
  const more = props.hits.length - hits.length;
  return (
    <Tooltip x={props.x} y={props.y}>
      <table class="plain-table chart-tooltip">
        <thead>
          <tr>
            <th>{wall === undefined ? "" : formatTime(wall)}</th>
            {columns.map(({ title }) => (
              <th key={title} class="numeric">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {hits.map((hit) => (
            <tr key={hit.line.title} class={hit === props.nearest ? "nearest" : ""}>
              <td>
                <div class="row">
                  <LineKey line={hit.line} />
                  <span class="ellipsis">{hit.line.title}</span>
                </div>
              </td>
              {columns.map(({ title, text }) => (
                <td key={title} class="numeric">
                  {text(hit)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more > 0 && <p class="muted">and {formatCount(more)} more</p>}
    </Tooltip>
  );
}
