import { computed, effect } from "@preact/signals";
import { SlidersHorizontal } from "lucide";
import { EmptyState, Loading, Notice } from "../components/layout";
import { board } from "../core/board";
import { plural } from "../core/format";
import { FilterBar, HParamsToolbar } from "./HParamsToolbar";
import { ImportancePanel, obstacleTo, useRanking } from "./ImportancePanel";
import { MIN_TRIALS } from "./importance";
import { activeFilters, metricError, metricsReady, rows, selectedRows, table, tableQuery, trials } from "./model";
import { PlotCard } from "./PlotCard";
import { SelectionCard } from "./SelectionCard";
import { view } from "./settings";
import { TrialsCard } from "./TrialsCard";

const anySelected = computed(() => selectedRows.value.length > 0);
const anyFilter = computed(() => activeFilters.value.length > 0);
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

function Cards() {
  const ranking = useRanking();
  const [obstacle, plotted] = [obstacleTo(ranking), view.value !== "table"];
  // A filter alone leaves the panel in place, or the axes would move away under the brush.
  const isEmpty = rows.value.length < MIN_TRIALS || (obstacle && (anySelected.value || !anyFilter.value));
  return (
    <>
      <FilterBar note={plotted && isEmpty ? obstacle : ""} />
      <div class={plotted && isEmpty && anySelected.value ? "hparams-cards tall-selection" : "hparams-cards"}>
        {plotted && (
          <div class="hparams-band">
            <PlotCard />
            {!isEmpty && <ImportancePanel ranking={ranking} />}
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
        run's logs.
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
        <Cards />
      </div>
    </>
  );
}
