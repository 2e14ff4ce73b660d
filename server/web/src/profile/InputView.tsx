import { Hourglass } from "lucide";
import { Badge } from "../components/controls";
import { Card, EmptyState } from "../components/layout";
import { type Column, Table } from "../components/Table";
import { formatCount } from "../core/format";
import type { ProfileOverview, ProfileStage } from "../core/wire";
import { CAUSE_COLORS, INPUT_CAUSES, OTHER_CAUSE } from "./colors";
import { AdviceList, verdictTone } from "./OverviewView";
import { figure, Meter, type Part, PartsBar, PartsLegend, Pending, text } from "./parts";
import { StepChart } from "./StepChart";
import { useProfile } from "./state";
import type { Target } from "./types";
import { formatMs, share, sum } from "./units";

const [WAITING, TRANSFER] = INPUT_CAUSES;
const SPLIT_COLORS = [7, 2, 5, 1, OTHER_CAUSE].map((cause) => CAUSE_COLORS[cause]);

function waitingAgainstWork(causes: number[]): Part[] {
  const working = sum(causes.filter((_, cause) => cause !== OTHER_CAUSE && !INPUT_CAUSES.includes(cause)));
  return [
    { name: "Waiting for input", color: CAUSE_COLORS[WAITING], ms: causes[WAITING] },
    { name: "Input transfer", color: CAUSE_COLORS[TRANSFER], ms: causes[TRANSFER] },
    { name: "Computing", color: CAUSE_COLORS[0], ms: working },
    { name: "Other", color: CAUSE_COLORS[OTHER_CAUSE], ms: causes[OTHER_CAUSE] },
  ];
}

function Stages({ stages }: { stages: ProfileStage[] }) {
  const blocked = sum(stages.map((stage) => stage.blockingMs));
  // Without `value` a column does not sort, which keeps the tree in order.
  const plain = (column: Column<ProfileStage>) => ({ ...column, value: undefined });
  const columns: Column<ProfileStage>[] = [
    {
      id: "stage",
      title: "Stage",
      width: 250,
      render: ({ depth, name, path, bottleneck }) => (
        <span class="row" style={{ paddingLeft: `${Math.max(0, depth - 1) * 14}px` }} title={path}>
          {depth > 0 && <span class="profile-branch" />}
          <span class="ellipsis">{name}</span>
          {bottleneck && <Badge tone="bad">bottleneck</Badge>}
        </span>
      ),
    },
    plain(figure("calls", "Calls", (stage) => stage.calls, formatCount, 64)),
    plain(figure("total", "Total", (stage) => stage.totalMs, formatMs)),
    plain(figure("self", "Self", (stage) => stage.selfMs, formatMs)),
  ];
  if (blocked > 0) {
    columns.push({
      id: "blocking",
      title: "Kept the program waiting",
      numeric: true,
      width: 170,
      render: ({ blockingMs }) => (
        <Meter percent={share(blockingMs, blocked)} color={CAUSE_COLORS[WAITING]}>
          {formatMs(blockingMs)}
        </Meter>
      ),
    });
  }
  return (
    <Card class="profile-wide profile-short" title="tf.data pipeline" detail="each stage is fed by those below it">
      <Table label="tf.data stages" columns={columns} rows={stages} />
    </Card>
  );
}

function Loaders({ loaders }: { loaders: ProfileOverview["pipeline"]["loaders"] }) {
  const columns: Column<(typeof loaders)[number]>[] = [
    text("name", "Iterator", (loader) => loader.name, 200),
    text("where", "Loads in", (loader) => (loader.workers ? "workers" : "the training process"), 140),
    figure("calls", "Batches", (loader) => loader.calls, formatCount, 70),
    figure("mean", "Mean", (loader) => loader.totalMs / loader.calls, formatMs, 80),
    figure("max", "Longest", (loader) => loader.maxMs, formatMs, 80),
    figure("total", "Total", (loader) => loader.totalMs, formatMs, 80),
  ];
  return (
    <Card class="profile-wide" title="DataLoader" detail="includes loading that is hidden behind GPU work">
      <Table label="DataLoader" columns={columns} rows={loaders} />
    </Card>
  );
}

export function InputView({ target }: { target: Target }) {
  const { data: overview, error } = useProfile("profile.overview", target);
  if (!overview) return <Pending error={error} />;
  const { stages, loaders, hostSplit } = overview.pipeline;
  if (!overview.inputPercent && stages.length + loaders.length === 0) {
    if (overview.cutOff) {
      return <EmptyState icon={Hourglass} title="The part that could be read has no record of input" />;
    }
    return (
      <EmptyState icon={Hourglass} title="This capture records no input pipeline">
        It has no tf.data iterator and no PyTorch DataLoader. Loading that plain Python code does shows as “Other” in
        the overview.
      </EmptyState>
    );
  }
  const advice = overview.advice.filter((item) => item.view === "input");
  const split = hostSplit.map((part, index) => ({ ...part, color: SPLIT_COLORS[index % SPLIT_COLORS.length] }));
  return (
    <div class="content profile-page">
      <section class={`card profile-headline ${verdictTone(overview)}`}>
        <div class="profile-verdict">
          <h2>{overview.headline}</h2>
          <AdviceList advice={advice} />
          {overview.hosts.length > 1 && !target.host && (
            <p class="muted">The pipeline is that of the most starved host.</p>
          )}
        </div>
      </section>
      <div class="profile-grid">
        <Card class="profile-wide" title="Waiting against computing">
          <div class="profile-split">
            {overview.steps.length > 0 && <StepChart steps={overview.steps} partsOf={waitingAgainstWork} />}
            <div class="profile-mean">
              <span class="muted">{overview.steps.length ? "The mean step" : "The whole capture"}</span>
              <PartsBar parts={waitingAgainstWork(overview.mean)} />
              <PartsLegend parts={waitingAgainstWork(overview.mean)} />
              {split.length > 0 && (
                <>
                  <span class="muted profile-subhead">Input work on the host, on all threads</span>
                  <PartsBar parts={split} />
                  <PartsLegend parts={split} />
                </>
              )}
            </div>
          </div>
        </Card>
        {stages.length > 0 && <Stages stages={stages} />}
        {loaders.length > 0 && <Loaders loaders={loaders} />}
      </div>
    </div>
  );
}
