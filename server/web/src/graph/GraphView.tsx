import { ChevronsDownUp, Download } from "lucide";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Button, type Option, SearchBox, Select } from "../components/controls";
import { EmptyState, Loading, Notice, Toolbar } from "../components/layout";
import { MenuItem, Popover } from "../components/overlays";
import { plural } from "../core/format";
import { useQuery } from "../core/query";
import type { GraphOverview, GraphPlace } from "../core/wire";
import { type ColourBy, colouring } from "./colours";
import { Drawing } from "./Drawing";
import { FIXED, NodeDetails, SearchResults } from "./Inspector";
import { ColourLegend, Key } from "./Legend";
import { Stage } from "./Stage";
import { savePicture } from "./save";
import { colourBy, moved, open, reveal, selected, toggled, tracing } from "./settings";
import type { GraphRef } from "./types";
import { usePicture } from "./usePicture";

interface GraphViewProps {
  graph: GraphRef;
  /** The name of a download. */
  name: string;
  pickers: ComponentChildren;
  actions: ComponentChildren;
}

function colourOptions(overview?: GraphOverview): Option<ColourBy>[] {
  const options: [ColourBy, string, unknown][] = [
    ["structure", "Structure", true],
    ["device", "Device", overview?.devices.length],
    ["cluster", "XLA cluster", overview?.clusters.length],
    ["time", "Compute time", overview?.profiled],
    ["memory", "Memory", overview?.profiled],
    ["none", "None", true],
  ];
  return options.filter(([, , available]) => available).map(([value, label]) => [value, label]);
}

export function GraphView({ graph, name, pickers, actions }: GraphViewProps) {
  const [query, setQuery] = useState("");
  const [hues] = useState(() => new Map<number, number>());
  const { data: overview, error: loadError } = useQuery("graph.overview", graph, FIXED);
  const opened = useQuery("graph.scopes", open.value && { ...graph, ids: [0, ...open.value] }, FIXED);
  const scopes = open.value ? (opened.loading ? undefined : opened.data) : overview?.scopes;
  const { picture, error: layoutError } = usePicture(scopes, moved.value);
  const isTracing = tracing.value && selected.value > 0;
  const upstream = useQuery("graph.upstream", isTracing ? { ...graph, id: selected.value } : null, FIXED).data;
  const traced = useMemo(() => upstream && new Set(upstream), [upstream]);

  const openIds = open.value ?? overview?.scopes.slice(1).map(({ id }) => id) ?? [];
  const onPick = (place: GraphPlace) => reveal(place, openIds);
  const options = colourOptions(overview);
  const by = options.some(([value]) => value === colourBy.value) ? colourBy.value : "structure";
  const colours = overview && picture && colouring(by, overview, picture.boxes, hues);
  const error = loadError ?? opened.error ?? layoutError;

  function stage() {
    if (error) return <EmptyState title="This graph cannot be shown">{error}</EmptyState>;
    if (!picture || !colours) return <Loading label="Laying out the graph" />;
    if (!picture.boxes.length) {
      return (
        <EmptyState title="This graph has no nodes">
          A trace is empty when its function was already traced before tf.summary.trace_on was called.
        </EmptyState>
      );
    }
    const drawing = (
      <Drawing picture={picture} colours={colours} selected={selected.value} traced={isTracing ? traced : undefined} />
    );
    return (
      <Stage picture={picture} drawing={drawing} onToggle={(id) => (open.value = toggled(openIds, id))}>
        <ColourLegend colours={colours} />
      </Stage>
    );
  }

  const idle = !query && !selected.value;
  return (
    <>
      <Toolbar>
        {pickers}
        <SearchBox label="Search nodes" value={query} onChange={setQuery} />
        <Select label="Colour" value={by} options={options} onChange={(value) => (colourBy.value = value)} />
        <span class="grow" />
        <span class="row">
          {overview && <span class="muted number graph-count">{plural(overview.ops, "node")}</span>}
          <Button
            icon={ChevronsDownUp}
            title="Back to the first view"
            disabled={!open.value}
            onClick={() => ([open.value, selected.value] = [null, 0])}
          />
          {actions}
          <Popover icon={Download} title="Download">
            {(["svg", "png"] as const).map((format) => (
              <MenuItem key={format} onClick={() => picture && savePicture(name, picture, format)}>
                {format.toUpperCase()}
              </MenuItem>
            ))}
          </Popover>
        </span>
      </Toolbar>
      <div class="stage-notes">
        {overview?.notes.map((note) => (
          <Notice key={note} tone="warn">
            {note}
          </Notice>
        ))}
      </div>
      <div class="workspace">
        {stage()}
        <aside class={`side graph-side${idle ? " idle" : ""}`} aria-label="Details">
          {idle && <Key />}
          {query && <SearchResults graph={graph} query={query} onPick={onPick} />}
          {selected.value > 0 && <NodeDetails graph={graph} onPick={onPick} />}
        </aside>
      </div>
    </>
  );
}
