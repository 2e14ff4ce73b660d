import { computed, effect } from "@preact/signals";
import { SlidersHorizontal } from "lucide";
import { EmptyState, Loading, Notice } from "../components/layout";
import { board } from "../core/board";
import { plural } from "../core/format";
import { FilterBar, HParamsToolbar } from "./HParamsToolbar";
import { ImportancePanel } from "./ImportancePanel";
import { metricError, metricsReady, selectedRows, table, tableQuery, trials } from "./model";
import { PlotCard } from "./PlotCard";
import { SelectionCard } from "./SelectionCard";
import { view } from "./settings";
import { TrialsCard } from "./TrialsCard";

const anySelected = computed(() => selectedRows.value.length > 0);
const tableError = computed(() => tableQuery.value.error);

let everReady = false;
/** The first picture waits for the metrics, so that it is not drawn twice. */
const ready = computed(() => {
  everReady ||= table.value !== undefined && metricsReady.value;
  return everReady;
});

// The tab's code arrives before the list of runs. Asking now lets the server work while the page reads that.
setTimeout(
  effect(() => void ready.value),
  5000,
);

function Problems() {
  const [first, ...others] = table.value?.problems ?? [];
  return first ? (
    <Notice tone="warn">
      <code>{first.path}</code>: {first.cause}{" "}
      {others.length > 0 && `The problems list has ${plural(others.length, "other")}.`}
    </Notice>
  ) : null;
}

export function HParamsTab() {
  // Read before any return, so that the queries behind them stay alive.
  const [error, valuesError, isReady] = [tableError.value, metricError.value, ready.value];
  if (error) return <Notice tone="bad">{error}</Notice>;
  if (!isReady || !table.value || (!trials.value.length && board.value?.loading))
    return <Loading label="Reading the trials" />;
  if (!trials.value.length) {
    return (
      <EmptyState icon={SlidersHorizontal} title="No trial has hyperparameters yet">
        Log them with add_hparams, hp.hparams or Lightning's save_hyperparameters, or put a config.yaml beside each
        run's event files.
        <Problems />
      </EmptyState>
    );
  }
  return (
    <>
      <HParamsToolbar />
      <div class="content hparams">
        <Problems />
        {valuesError && <Notice tone="bad">{valuesError}</Notice>}
        <FilterBar />
        {view.value !== "table" && (
          <div class="hparams-band">
            <PlotCard />
            <ImportancePanel />
          </div>
        )}
        <div class="hparams-band">
          <TrialsCard />
          {anySelected.value && <SelectionCard />}
        </div>
      </div>
    </>
  );
}
