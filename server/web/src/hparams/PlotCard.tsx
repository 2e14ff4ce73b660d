import { ChevronLeft, ChevronRight, Settings2 } from "lucide";
import { useRef, useState } from "preact/hooks";
import { Button, Checkbox, Segmented, Select, Swatch } from "../components/controls";
import { Card, EmptyState } from "../components/layout";
import { Popover } from "../components/overlays";
import { digitsForRange } from "../core/format";
import { useSize } from "../core/hooks";
import { RAMP } from "../projector/columns";
import { colourField, colouring, rampReversed } from "./colours";
import { ScalePicker } from "./FieldMenu";
import { formatLevel, formatValue } from "./fields";
import { CELL_WIDTH, Matrix } from "./Matrix";
import { allFields, fieldOf, metricFields, objective, select, shownHParams } from "./model";
import { AXIS_SPACING, Parallel } from "./Parallel";
import { frontOf, hasFront, Scatter } from "./Scatter";
import { colourBy, goalOf, hasGoal, scatterX, scatterY, setGoal, showFront, view } from "./settings";
import type { Field } from "./types";

const MAX_SWATCHES = 4;

export function FieldSelect(props: { label: string; field: Field; bare?: boolean; onChange(id: string): void }) {
  const options = allFields.value.map(({ id, title }) => [id, title] as const);
  return (
    <Select bare={props.bare} label={props.label} value={props.field.id} options={options} onChange={props.onChange} />
  );
}

export function GoalPicker({ field }: { field: Field }) {
  return (
    <Segmented
      label={`Better values of ${field.title}`}
      value={hasGoal(field) ? goalOf(field) : ""}
      options={[
        ["low", "Lowest"],
        ["high", "Highest"],
      ]}
      onChange={(goal) => goal && setGoal(field, goal)}
    />
  );
}

function ColourKey({ field }: { field: Field }) {
  const { palette } = colouring.value;
  const { levels } = field;
  const digits = digitsForRange([Number(levels[0]), Number(levels.at(-1))]);
  const stops = rampReversed.value ? RAMP.toReversed() : RAMP;
  return (
    <span class="row hparams-key">
      <FieldSelect
        label="Colour"
        field={field}
        onChange={(id) => (colourBy.value = id === objective.value?.id ? "" : id)}
      />
      {field.numeric ? (
        <span class="row number muted">
          {formatValue(levels[0], digits)}
          <span class="hparams-ramp" style={{ background: `linear-gradient(to right, ${stops})` }} />
          {formatValue(levels.at(-1), digits)}
        </span>
      ) : (
        levels.length <= MAX_SWATCHES &&
        levels.map((level, index) => (
          <span key={JSON.stringify(level)} class="row muted">
            <Swatch color={palette[index + 1]} />
            <span class="ellipsis">{formatLevel(field, level)}</span>
          </span>
        ))
      )}
    </span>
  );
}

function ScatterControls({ x, y }: { x: Field; y: Field }) {
  return (
    <>
      <FieldSelect label="x" field={x} onChange={(id) => (scatterX.value = id)} />
      <FieldSelect label="y" field={y} onChange={(id) => (scatterY.value = id)} />
      <Popover icon={Settings2} title="Scales and Pareto front">
        {[...new Set([x, y])]
          .filter(({ numeric }) => numeric)
          .map((field) => (
            <div key={field.id} class="stack">
              <h4 class="ellipsis">{field.title}</h4>
              <div class="row">
                <ScalePicker field={field} />
                <GoalPicker field={field} />
              </div>
            </div>
          ))}
        <hr />
        <Checkbox label="Show the Pareto front" checked={showFront.value} onChange={(on) => (showFront.value = on)} />
        <Button disabled={!hasFront(x, y)} onClick={() => select(frontOf(x, y))}>
          Select the front
        </Button>
      </Popover>
      {showFront.value && hasFront(x, y) && (
        <span class="hparams-front-key ellipsis">
          Pareto front: {goalOf(x)} x, {goalOf(y)} y
        </span>
      )}
    </>
  );
}

/** Shows as many fields as fit, with buttons for the rest. */
function usePage(fields: Field[], room: number) {
  const [wanted, setFirst] = useState(0);
  const count = Math.max(Math.floor(room), 1);
  const first = Math.max(Math.min(wanted, fields.length - count), 0);
  const pager = fields.length > count && (
    <span class="row number">
      <Button icon={ChevronLeft} title="Earlier axes" disabled={!first} onClick={() => setFirst(first - count)} />
      {first + 1}–{first + count} of {fields.length}
      <Button
        icon={ChevronRight}
        title="Later axes"
        disabled={first + count >= fields.length}
        onClick={() => setFirst(first + count)}
      />
    </span>
  );
  return { page: fields.slice(first, first + count), pager };
}

const TITLES = { parallel: "Parallel coordinates", scatter: "Scatter", matrix: "Scatter matrix", table: "" };

export function PlotCard() {
  const ref = useRef<HTMLDivElement>(null);
  const size = useSize(ref);
  const kind = view.value;
  const [goal, others] = [metricFields.value.slice(0, 1), metricFields.value.slice(1)];
  // The objective's axis stays at the right of every page.
  const { page, pager } = usePage(
    [...shownHParams.value, ...others],
    kind === "matrix" ? (size.width - 80) / CELL_WIDTH : size.width / AXIS_SPACING - 1,
  );
  const x = fieldOf(scatterX.value) ?? others.at(0) ?? page.at(0);
  const y = fieldOf(scatterY.value) ?? objective.value ?? page.at(1);
  const plot = {
    parallel: page.length + goal.length > 1 && <Parallel fields={[...page, ...goal]} size={size} />,
    scatter: x && y && <Scatter x={x} y={y} size={size} front={showFront.value} />,
    matrix: page.length > 0 && goal.length > 0 && <Matrix columns={page} metrics={metricFields.value} size={size} />,
    table: null,
  }[kind];
  return (
    <Card
      title={TITLES[kind]}
      class="hparams-plot"
      detail={kind === "scatter" ? x && y && <ScatterControls x={x} y={y} /> : pager}
      actions={colourField.value && <ColourKey field={colourField.value} />}
    >
      <div ref={ref} class="chart">
        {size.width > 100 && size.height > 80 && plot}
        {!plot && (
          <EmptyState title="Too little to plot">This needs a metric and a hyperparameter that varies.</EmptyState>
        )}
      </div>
    </Card>
  );
}
