// What shows under the timeline: one span's details, or a selection's sums.
import { X } from "lucide";
import type { ComponentChildren } from "preact";
import { Fragment } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Button, Segmented } from "../../components/controls";
import type { Column } from "../../components/Table";
import { formatCount, plural } from "../../core/format";
import type { ProfileDetails, ProfileLayout, ProfilePlace, ProfileSelectionRow } from "../../core/wire";
import { DataTable, figure, Pending, text } from "../parts";
import { timelineQuery, useProfile } from "../state";
import type { Target } from "../types";
import { formatExactNs, formatNs } from "../units";
import type { Area } from "./draw";
import { FlameGraph } from "./FlameGraph";

function Panel(props: { head: ComponentChildren; onClose: () => void; children: ComponentChildren }) {
  return (
    <aside class="profile-panel">
      <div class="profile-panel-head">
        {props.head}
        <Button icon={X} title="Close (Esc)" onClick={props.onClose} />
      </div>
      {props.children}
    </aside>
  );
}

function Facts({ facts }: { facts: { key: string; value: ComponentChildren }[] }) {
  return (
    <dl class="facts">
      {facts.map(({ key, value }, index) => (
        <Fragment key={index}>
          <dt>{key}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

interface DetailsProps {
  details: ProfileDetails;
  layout: ProfileLayout;
  onFollow: (place: ProfilePlace) => void;
  onClose: () => void;
}

export function DetailsPanel({ details, layout, onFollow, onClose }: DetailsProps) {
  const { process, name } = layout.tracks[details.track];
  const links = details.arrows.slice(0, 8).map(([launch, work]) => {
    const isWork = work.track === details.track;
    const other = isWork ? launch : work;
    const link = (
      <button type="button" class="profile-link ellipsis" title={other.name} onClick={() => onFollow(other)}>
        {other.name}
      </button>
    );
    return { key: isWork ? "Launched by" : "Launches", value: link };
  });
  const more = details.arrows.length - links.length;
  const facts = [
    { key: "Track", value: `${process}, ${name}` },
    { key: "Category", value: details.category },
    { key: "Start", value: formatExactNs(details.start) },
    { key: "Duration", value: formatExactNs(details.end - details.start) },
    { key: "Self time", value: formatExactNs(details.self) },
    ...links,
    { key: "", value: more > 0 && `and ${details.moreArrows ? "over " : ""}${more} more` },
  ].filter(({ value }) => value);
  const head = (
    <h3 class="grow ellipsis" title={details.name}>
      {details.name}
    </h3>
  );
  return (
    <Panel head={head} onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region must be reachable by keyboard */}
      <div class="profile-details" tabIndex={0}>
        <Facts facts={facts} />
        <Facts facts={details.args} />
      </div>
    </Panel>
  );
}

const SELECTION_COLUMNS: Column<ProfileSelectionRow>[] = [
  text("name", "Name", (row) => row.name, 320),
  figure("count", "Count", (row) => row.count, formatCount, 64),
  figure("self_ns", "Self", (row) => row.self, formatNs),
  figure("total_ns", "Total", (row) => row.total, formatNs),
  figure("mean_ns", "Mean", (row) => row.total / row.count, formatNs),
];

export function SelectionPanel({ target, area, onClose }: { target: Target; area: Area; onClose: () => void }) {
  const { data: selection, error } = useProfile("profile.select", target, area);
  const [shown, setShown] = useState("Flame graph");
  const rows = useMemo(() => selection && { rows: selection.rows, total: selection.names }, [selection]);
  const head = (
    <>
      <Segmented label="Selection" value={shown} options={["Flame graph", "Summary"]} onChange={setShown} />
      <h3 class="grow ellipsis">
        {formatNs(area.end - area.start)} on {plural(area.tracks.length, "track")}
        {selection && `, ${plural(selection.events, "event")}`}
      </h3>
    </>
  );
  return (
    <Panel head={head} onClose={onClose}>
      {!selection || !rows ? (
        <Pending error={error} />
      ) : shown === "Summary" ? (
        <DataTable
          label="Events"
          fileName={`${target.capture}-selection`}
          columns={SELECTION_COLUMNS}
          data={rows}
          sort={{ id: "self_ns", descending: true }}
          onRowClick={(row) => {
            timelineQuery.value = row.name;
          }}
        />
      ) : (
        selection.flame && <FlameGraph root={selection.flame} />
      )}
    </Panel>
  );
}
