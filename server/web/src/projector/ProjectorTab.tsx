import { ChartScatter, X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, Select, Slider } from "../components/controls";
import { EmptyState, Loading, Toolbar } from "../components/layout";
import { naturalCompare } from "../core/format";
import { useQuery } from "../core/query";
import { useShownRun } from "../core/shownRun";
import type { LoadedEmbedding, ProjectorEmbedding } from "../core/wire";
import { EmbeddingView } from "./EmbeddingView";
import { forgetRows, openedFiles, run, savedCloud, step, switchEmbedding, title } from "./settings";
import type { EmbeddingRef } from "./types";

/** Embeddings change without the board's noticing, so they are polled, and no more often than this. */
const POLL = { refreshOn: () => 0, pollMs: 5000 };

function Placeholder({ pickers, children }: { pickers: ComponentChildren; children: ComponentChildren }) {
  return (
    <>
      <Toolbar>{pickers}</Toolbar>
      {children}
    </>
  );
}

/** Loads an embedding. While another step loads, the last stays on screen. */
function Loaded({
  embedding,
  pickers,
  problems,
}: {
  embedding: EmbeddingRef;
  pickers: ComponentChildren;
  problems: string[];
}) {
  const version = useQuery("projector.version", embedding, POLL);
  const request = version.loading || !version.data ? null : { ...embedding, version: version.data };
  const { data, error = version.error } = useQuery("projector.load", request, { refreshOn: () => 0 });
  const shown = useRef<{ embedding: EmbeddingRef; dataset: LoadedEmbedding }>(undefined);
  if (data && data.key !== shown.current?.dataset.key) shown.current = { embedding: data.embedding, dataset: data };
  // At another step, the same rows may be other points.
  const identity = shown.current?.dataset.identity;
  const lastIdentity = useRef(identity);
  useLayoutEffect(() => {
    if (lastIdentity.current && lastIdentity.current !== identity) forgetRows();
    lastIdentity.current = identity;
  }, [identity]);
  if (error || !shown.current) {
    return (
      <Placeholder pickers={pickers}>
        {error ? (
          <EmptyState title="This embedding cannot be read">{error}</EmptyState>
        ) : (
          <Loading label="Reading the embedding" />
        )}
      </Placeholder>
    );
  }
  return <EmbeddingView {...shown.current} pickers={pickers} problems={problems} />;
}

function StepSlider({ steps, shown }: { steps: ProjectorEmbedding[]; shown: ProjectorEmbedding }) {
  const choose = (index: number) => {
    savedCloud.value = null;
    step.value = index === steps.length - 1 ? "" : (steps[index].step ?? "");
  };
  return (
    <Slider label="Step" max={steps.length - 1} value={steps.indexOf(shown)} onChange={choose}>
      <span class="number projector-step">{shown.step}</span>
    </Slider>
  );
}

function RunView({ name, runPicker }: { name: string; runPicker: ComponentChildren }) {
  const { data, error } = useQuery("projector.list", { run: name }, POLL);
  if (!data?.embeddings.length) {
    const cause =
      error ?? (data && (data.problems.join("; ") || "Its config lists none, and it has no checkpoint with a matrix."));
    return (
      <Placeholder pickers={runPicker}>
        {cause ? (
          <EmptyState icon={ChartScatter} title="No embedding in this run">
            {cause}
          </EmptyState>
        ) : (
          <Loading />
        )}
      </Placeholder>
    );
  }
  const titles = [...new Set(data.embeddings.map((embedding) => embedding.title))];
  const chosen = titles.includes(title.value) ? title.value : titles[0];
  const steps = data.embeddings
    .filter((embedding) => embedding.title === chosen)
    .sort((a, b) => Number(a.step ?? -1) - Number(b.step ?? -1));
  const shown = steps.find((embedding) => embedding.step === step.value) ?? steps[steps.length - 1];
  const pickers = (
    <>
      {runPicker}
      <Select
        bare
        label="Embedding"
        value={chosen}
        options={titles}
        onChange={(value) => switchEmbedding(() => (title.value = value))}
      />
      {steps.length > 1 && <StepSlider steps={steps} shown={shown} />}
    </>
  );
  return <Loaded key={chosen} embedding={{ run: name, id: shown.id }} pickers={pickers} problems={data.problems} />;
}

export function ProjectorTab() {
  const { data, error } = useQuery("projector.runs", {});
  const runs = data?.toSorted(naturalCompare) ?? [];
  const name = useShownRun(runs, run, () => switchEmbedding(() => {}));
  const files = openedFiles.value;
  if (files) {
    const close = (
      <Button icon={X} title="Back to the logged embeddings" onClick={() => switchEmbedding(() => {})}>
        {files.name}
      </Button>
    );
    return <Loaded key={files.key} embedding={{ opened: files.key }} pickers={close} problems={[]} />;
  }
  if (error) return <EmptyState title="The embeddings cannot be listed">{error}</EmptyState>;
  if (!data?.length) return <Loading />;
  const runPicker = (runs.length > 1 || name !== ".") && (
    <Select label="Run" value={name} options={runs} onChange={(value) => switchEmbedding(() => (run.value = value))} />
  );
  return <RunView key={name} name={name} runPicker={runPicker} />;
}
