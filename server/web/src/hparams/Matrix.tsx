import { Fragment } from "preact";
import { Popover } from "../components/overlays";
import type { Size } from "../core/hooks";
import { FieldMenu } from "./FieldMenu";
import { Scatter, X_LABELS, Y_LABELS } from "./Scatter";
import { showFront } from "./settings";
import type { Field } from "./types";

export const CELL_WIDTH = 150;
const MIN_CELL_HEIGHT = 80;
const TITLE = 24;

function Title({ field, upright }: { field: Field; upright?: boolean }) {
  return (
    <div class={upright ? "hparams-axis-title upright" : "hparams-axis-title"}>
      <Popover
        title={field.title}
        text={
          <span class="ellipsis tail">
            <bdi>{field.title}</bdi>
          </span>
        }
      >
        <FieldMenu field={field} />
      </Popover>
    </div>
  );
}

/** Each metric against each column. Two metrics have a Pareto front. */
export function Matrix({ columns, metrics, size }: { columns: Field[]; metrics: Field[]; size: Size }) {
  const width = Math.floor((size.width - TITLE - Y_LABELS - 12) / columns.length);
  const height = Math.max(Math.floor((size.height - TITLE - X_LABELS) / metrics.length), MIN_CELL_HEIGHT);
  const widths = columns.map((_, index) => width + (index ? 0 : Y_LABELS));
  const heights = metrics.map((_, index) => height + (index === metrics.length - 1 ? X_LABELS : 0));
  const tracks = (sizes: number[]) => [TITLE, ...sizes].map((track) => `${track}px`).join(" ");
  return (
    <div class="hparams-matrix" style={{ gridTemplate: `${tracks(heights)} / ${tracks(widths)}` }}>
      <span />
      {columns.map((field) => (
        <Title key={field.id} field={field} />
      ))}
      {metrics.map((y, row) => (
        <Fragment key={y.id}>
          <Title field={y} upright />
          {columns.map((x, column) => (
            <Scatter
              key={x.id}
              x={x}
              y={y}
              size={{ width: widths[column], height: heights[row] }}
              front={showFront.value && Boolean(x.measure)}
              xLabels={row === metrics.length - 1}
              yLabels={column === 0}
            />
          ))}
        </Fragment>
      ))}
    </div>
  );
}
