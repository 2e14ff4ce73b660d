import { FolderOpen, X } from "lucide";
import { useEffect } from "preact/hooks";
import { Button, Select } from "../components/controls";
import { EmptyState, Loading } from "../components/layout";
import { attempt } from "../components/overlays";
import { readOnly } from "../core/board";
import { naturalCompare } from "../core/format";
import { useQuery } from "../core/query";
import { call } from "../core/rpc";
import { useShownRun } from "../core/shownRun";
import { pickFile, upload } from "../core/upload";
import type { ListedGraph } from "../core/wire";
import { GraphView } from "./GraphView";
import { colourBy, name, openedFile, profileTag, run, switchGraph } from "./settings";
import { layoutWorker } from "./usePicture";

const TITLES: Record<string, string> = {
  graphs: "Op graph",
  graph_meta_graph: "Op graph",
  graph_keras_model: "Keras layers",
};

const nameOf = ({ kind, tag }: ListedGraph) => `${kind}:${tag}`;
const titleOf = ({ kind, tag }: ListedGraph) =>
  (tag.startsWith("__") || tag === "keras" ? TITLES[kind] : undefined) ?? `${TITLES[kind] ?? "Trace"}: ${tag}`;

async function openFile(): Promise<void> {
  const file = await pickFile();
  const key = await call("graph.openFile", { file: await upload("graph.upload", file) });
  switchGraph(() => (openedFile.value = { key, name: file.name }));
}

function chooseProfile(tag: string): void {
  profileTag.value = tag;
  if (tag && colourBy.value === "structure") colourBy.value = "time";
}

export function GraphTab() {
  useEffect(() => void layoutWorker(), []);
  const { data: graphs, error } = useQuery("graph.list", {});
  const runs = [...new Set(graphs?.map((graph) => graph.run))].sort(naturalCompare);
  const shownRun = useShownRun(runs, run, () => switchGraph(() => {}));
  if (error) return <EmptyState title="The graphs cannot be listed">{error}</EmptyState>;
  if (!graphs?.length) return <Loading />;

  const actions = !readOnly.value && (
    <Button icon={FolderOpen} title="Open a graph file" onClick={() => attempt(openFile)} />
  );
  const file = openedFile.value;
  if (file) {
    const close = (
      <Button icon={X} title="Back to the logged graphs" onClick={() => switchGraph(() => {})}>
        {file.name}
      </Button>
    );
    return <GraphView key={file.key} graph={{ opened: file.key }} name={file.name} pickers={close} actions={actions} />;
  }

  const ofRun = graphs.filter((graph) => graph.run === shownRun);
  const shown = ofRun.find((graph) => nameOf(graph) === name.value) ?? ofRun[0];
  const { profiles, ...graph } = shown;
  const profile = profiles.find(({ tag }) => tag === profileTag.value);
  const tags = profiles.map(({ tag }) => tag).sort(naturalCompare);
  const pickers = (
    <>
      {(runs.length > 1 || runs[0] !== ".") && (
        <Select
          label="Run"
          value={shown.run}
          options={runs}
          onChange={(value) => switchGraph(() => (run.value = value))}
        />
      )}
      {ofRun.length > 1 && (
        <Select
          bare
          label="Graph"
          value={nameOf(shown)}
          options={ofRun.map((g) => [nameOf(g), titleOf(g)] as const)}
          onChange={(value) => switchGraph(() => (name.value = value))}
        />
      )}
      {tags.length > 0 && (
        <Select label="Profile" value={profile?.tag ?? ""} options={[["", "None"], ...tags]} onChange={chooseProfile} />
      )}
    </>
  );
  const download = shown.run === "." ? "graph" : `${shown.run}-graph`;
  return (
    <GraphView
      key={JSON.stringify(graph)}
      graph={{ ...graph, profile }}
      name={download}
      pickers={pickers}
      actions={actions}
    />
  );
}
