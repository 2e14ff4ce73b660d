// Points in words: the tooltip, the legend and the side panel.

import { Fragment } from "preact";
import { Badge, Button, SearchBox, Segmented, Swatch, TextField } from "../components/controls";
import { Notice } from "../components/layout";
import { digitsForRange, formatCount, formatNumber, plural } from "../core/format";
import type { LoadedEmbedding, ReduceNeighbour, SheetColumn } from "../core/wire";
import { type Colouring, RAMP } from "./columns";
import { METRICS, NumberSetting } from "./MethodBar";
import { focus, hovered, isolated, picked, query, reproject, select, settings } from "./settings";
import { forget, relabel } from "./stored";

const MAX_LISTED = 200;
/** In a narrow frame the legend starts folded, or it would cover points. */
const STARTS_WIDE = innerWidth > 800;

export interface PointsContext {
  dataset: LoadedEmbedding;
  columns: SheetColumn[];
  label: SheetColumn;
  colouring?: Colouring;
  image?: HTMLImageElement | null;
  /** The rows in the picture, if that shows only a sample. */
  drawn?: ReadonlySet<number>;
}

const formatDistance = (d: number) => (d >= 0.01 && d < 1000 ? d.toFixed(3) : formatNumber(d, 3));

function Thumbnail({ dataset: { sprite }, image, row, size }: PointsContext & { row: number; size: number }) {
  if (!sprite || !image) return null;
  const scale = size / Math.max(sprite.width, sprite.height);
  const [width, height] = [sprite.width * scale, sprite.height * scale];
  const style = {
    width: `${width}px`,
    height: `${height}px`,
    backgroundImage: `url("${image.src}")`,
    backgroundSize: `${image.naturalWidth * scale}px`,
    backgroundPosition: `${-(row % sprite.columns) * width}px ${-Math.floor(row / sprite.columns) * height}px`,
    imageRendering: scale > 1 ? "pixelated" : "auto",
  };
  return <span class="projector-thumbnail" style={style} />;
}

export function PointFacts({ row, ...context }: PointsContext & { row: number }) {
  return (
    <div class="projector-point">
      <Thumbnail {...context} row={row} size={48} />
      <dl class="facts grow">
        {context.columns.slice(0, 20).map(({ name, values }) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{values[row].slice(0, 300)}</dd>
          </Fragment>
        ))}
        <dt>row</dt>
        <dd class="number">{row}</dd>
      </dl>
    </div>
  );
}

export function Legend({ column, colouring }: { column: SheetColumn; colouring: Colouring }) {
  const rowsOf = (name: string) => [...column.values.keys()].filter((row) => column.values[row] === name);
  return (
    <details class="stage-panel top left legend projector-legend" open={STARTS_WIDE}>
      <summary class="muted ellipsis">{column.name}</summary>
      {colouring.categories?.map(({ name, count, colour }) => (
        <button key={name} type="button" class="pick" title={`Select ${name}`} onClick={() => select(rowsOf(name))}>
          <Swatch color={colour} />
          <span class="ellipsis grow">{name}</span>
          <span class="muted number">{formatCount(count)}</span>
        </button>
      ))}
      {Boolean(colouring.others) && <span class="muted">{plural(colouring.others ?? 0, "rarer value")} in gray</span>}
      {colouring.range && (
        <>
          <div class="legend-ramp" style={{ background: `linear-gradient(to right, ${RAMP})` }} />
          <span class="row muted number">
            <span class="grow">{formatNumber(colouring.range[0], digitsForRange(colouring.range, 4))}</span>
            {formatNumber(colouring.range[1], digitsForRange(colouring.range, 4))}
          </span>
        </>
      )}
    </details>
  );
}

function RowList({ rows, distances, ...context }: PointsContext & { rows: readonly number[]; distances?: number[] }) {
  const listed = distances ? rows : rows.slice(0, MAX_LISTED);
  return (
    <div class="picks projector-rows" onPointerLeave={() => (hovered.value = -1)}>
      {listed.map((row, index) => (
        <button
          key={row}
          type="button"
          class="pick"
          onClick={() => select([row])}
          onPointerEnter={() => (hovered.value = row)}
        >
          {context.colouring && <Swatch color={context.colouring.colourOf(row)} />}
          <Thumbnail {...context} row={row} size={18} />
          <span class="ellipsis grow projector-label">{context.label.values[row]}</span>
          {context.drawn?.has(row) === false && <span class="muted">not drawn</span>}
          <span class="muted number">{distances ? formatDistance(distances[index]) : `row ${row}`}</span>
        </button>
      ))}
      {rows.length > listed.length && <p class="muted">The first {listed.length} are listed.</p>}
    </div>
  );
}

function Unsampled({ rows, drawn }: { rows: readonly number[]; drawn?: ReadonlySet<number> }) {
  const absent = drawn ? rows.filter((row) => !drawn.has(row)).length : 0;
  if (!drawn || !absent) return null;
  const which = rows.length === 1 ? "This point is" : `${formatCount(absent)} of these ${absent === 1 ? "is" : "are"}`;
  return (
    <Notice>
      {which} outside the random sample of {formatCount(drawn.size)}, and so not drawn. Raise “Most points”, isolate a
      selection, or choose PCA.
    </Notice>
  );
}

interface SidePanelProps extends PointsContext {
  /** What stands out: a point and its neighbours, or else a selection, or else the search's matches. */
  marked: readonly number[];
  point: number;
  /** How many points have a label of the user's in the label column. */
  edited?: number;
  neighbours?: ReduceNeighbour[];
  error?: string;
}

export function SidePanel({ marked, point, edited, neighbours, error, ...context }: SidePanelProps) {
  const { label, columns, dataset } = context;
  const { metric } = settings;
  const editable = columns.includes(label) ? label.name : "label";
  const isolate = (rows: readonly number[]) =>
    reproject(() => {
      isolated.value = rows.toSorted((a, b) => a - b);
      query.value = "";
      select([]);
    });
  const onSearch = (text: string) => {
    select([]);
    query.value = text;
  };
  return (
    <aside class="side" aria-label="Points">
      <section class="side-section">
        <SearchBox label={`Search ${label.name}`} value={query.value} onChange={onSearch} />
        {(marked.length > 0 || isolated.value.length > 0) && (
          <div class="row projector-actions">
            {marked.length > 1 && <Button onClick={() => isolate(marked)}>Isolate {formatCount(marked.length)}</Button>}
            {marked.length > 0 && (
              <Button onClick={() => (focus.value < 0 && !picked.value.length ? onSearch("") : select([]))}>
                Clear
              </Button>
            )}
            {isolated.value.length > 0 && (
              <Button onClick={() => isolate([])}>Show all {formatCount(dataset.points)}</Button>
            )}
          </div>
        )}
        {edited ? (
          <div class="row projector-actions">
            <span class="muted grow">{plural(edited, "point")} relabelled</span>
            <Button onClick={() => forget(dataset, "labels", label.name)}>Restore the logged labels</Button>
          </div>
        ) : null}
      </section>
      {marked.length > 0 && (
        <section class="side-section" aria-label="Selection">
          {point >= 0 && <PointFacts {...context} row={point} />}
          <Unsampled rows={point >= 0 ? [point] : marked} drawn={context.drawn} />
          <TextField
            bare
            label="Relabel"
            value=""
            placeholder={`New ${editable} for ${point >= 0 ? "this point" : plural(marked.length, "point")}`}
            onChange={(text) => text && relabel(dataset, editable, point >= 0 ? [point] : marked, text)}
          />
        </section>
      )}
      {point >= 0 ? (
        <section class="side-section" aria-label="Nearest neighbours">
          <div class="row projector-heading">
            <NumberSetting name="neighbours" label="Nearest" takes="a whole number from 1 to 1,000" width={46} />
            <Segmented
              label="Neighbour distance"
              value={metric.value}
              options={METRICS}
              onChange={(value) => (metric.value = value)}
            />
          </div>
          {error && <Notice tone="bad">{error}</Notice>}
          {neighbours && (
            <RowList
              {...context}
              rows={neighbours.map(({ index }) => index)}
              distances={neighbours.map(({ distance }) => distance)}
            />
          )}
        </section>
      ) : marked.length ? (
        <section class="side-section" aria-label="Matches">
          <h3>
            {picked.value.length ? "Selected" : "Matches"} <Badge>{formatCount(marked.length)}</Badge>
          </h3>
          <RowList {...context} rows={marked} />
        </section>
      ) : (
        <p class="side-section muted">
          {query.value
            ? `No ${isolated.value.length ? "isolated " : ""}point's ${label.name} matches.`
            : `Click a point to see its nearest neighbours in all ${formatCount(dataset.dims)} dimensions. Shift and drag to select several.`}
        </p>
      )}
    </aside>
  );
}
