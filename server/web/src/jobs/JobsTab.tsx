import { Bell, ChevronDown, ChevronRight, SearchX } from "lucide";
import { useRef } from "preact/hooks";
import { Button, SearchBox } from "../components/controls";
import { Icon } from "../components/Icon";
import { EmptyState, Loading, Notice, Toolbar } from "../components/layout";
import { attempt } from "../components/overlays";
import { useVirtual } from "../components/virtual";
import { JobPanel } from "./JobPanel";
import { JobRow } from "./JobRow";
import { type Group, jobFilter, listing, type Row, rows, unfolded } from "./model";
import { notifying, setNotifying } from "./news";

const keyOf = (row: Row) => (row.job ? row.job.key : `group:${row.group.key}`);

function GroupRow({ group: { key, title, summary, open } }: { group: Group }) {
  return (
    <button
      type="button"
      class="job-group row"
      aria-expanded={open}
      onClick={() => (unfolded.value = { ...unfolded.value, [key]: !open })}
    >
      <Icon icon={open ? ChevronDown : ChevronRight} />
      <b>{title}</b>
      <span class="muted ellipsis">{summary && `array: ${summary}`}</span>
    </button>
  );
}

function JobList({ shown }: { shown: readonly Row[] }) {
  const ref = useRef<HTMLDivElement>(null);
  const virtual = useVirtual(ref, {
    count: shown.length,
    estimateSize: () => 44,
    getItemKey: (index) => keyOf(shown[index]),
  });
  return (
    <div ref={ref} class="job-list">
      <ul aria-label="Jobs" style={{ height: `${virtual.getTotalSize()}px` }}>
        {virtual.getVirtualItems().map(({ index, key, start }) => {
          const row = shown[index];
          return (
            <li key={key} ref={virtual.measureElement} data-index={index} style={{ top: `${start}px` }}>
              {row.job ? <JobRow job={row.job} nested={row.nested} /> : <GroupRow group={row.group} />}
            </li>
          );
        })}
      </ul>
    </div>
  );
}

export function JobsTab() {
  const { data, error } = listing.value;
  if (!data) return error ? <Notice tone="bad">{error}</Notice> : <Loading label="Looking for jobs" />;
  return (
    <>
      <Toolbar class="jobs-toolbar">
        <h2 class="jobs-summary grow">{data.summary}</h2>
        <span class="row">
          <SearchBox label="Filter jobs" value={jobFilter.value} onChange={(text) => (jobFilter.value = text)} />
          <Button
            icon={Bell}
            title="Notify me of new outcomes and findings while this page is open"
            pressed={notifying.value}
            onClick={() => attempt(() => setNotifying(!notifying.value))}
          />
        </span>
      </Toolbar>
      {data.notes.length > 0 && <Notice>Some evidence is missing: {data.notes.join("; ")}</Notice>}
      {rows.value.length ? <JobList shown={rows.value} /> : <EmptyState icon={SearchX} title="No job matches" />}
      <JobPanel />
    </>
  );
}
