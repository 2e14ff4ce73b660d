import { Download } from "lucide";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Button, Checkbox, Select } from "../components/controls";
import { EmptyState, Loading, Notice, Progress, Toolbar } from "../components/layout";
import { readOnly } from "../core/board";
import { download } from "../core/download";
import { formatCount, plural } from "../core/format";
import { categoryColor, PALETTE_SIZE } from "../core/palette";
import { useQuery } from "../core/query";
import { themeColors } from "../core/theme";
import type { LoadedEmbedding, SheetColumn } from "../core/wire";
import { classColumn, colouringOf, search, toTsv, withEdits } from "./columns";
import { Bookmarks, OpenFiles } from "./Files";
import { MethodBar, percent } from "./MethodBar";
import { Legend, PointFacts, SidePanel } from "./Points";
import { Scatter } from "./Scatter";
import { focus, isolated, picked, query, savedCloud, settings } from "./settings";
import { useEdits } from "./stored";
import type { EmbeddingRef } from "./types";
import { Player, type Projection, useProjection } from "./useProjection";
import { useScene, useSpriteImage } from "./useScene";

const NO_COLUMN = "-";

interface EmbeddingViewProps {
  embedding: EmbeddingRef;
  dataset: LoadedEmbedding;
  pickers: ComponentChildren;
  problems: string[];
}

/** The labels with the user's edits, and which of them colour and name the points. */
function useColumns(dataset: LoadedEmbedding, trusted: boolean) {
  const edits = useEdits(dataset);
  const columns = useMemo(() => {
    const logged = trusted ? dataset.columns : [];
    const added = [...edits.keys()].filter((name) => !logged.some((column) => column.name === name));
    const blank = (name: string): SheetColumn => ({ name, values: new Array(dataset.points).fill("") });
    return [...logged, ...added.map(blank)].map((column) => withEdits(column, edits.get(column.name)));
  }, [dataset, trusted, edits]);
  const numbers = useMemo(
    () => ({ name: "row", values: Array.from({ length: dataset.points }, (_, row) => String(row)) }),
    [dataset.points],
  );
  const usual = useMemo(() => classColumn(columns, PALETTE_SIZE), [columns]);
  const named = (name: string) => columns.find((column) => column.name === name);
  const colour = settings.colourBy.value === NO_COLUMN ? undefined : (named(settings.colourBy.value) ?? usual);
  const label =
    settings.labelBy.value === NO_COLUMN ? numbers : (named(settings.labelBy.value) ?? columns[0] ?? numbers);
  const theme = themeColors.value;
  const colouring = useMemo(
    () =>
      colour &&
      colouringOf(
        colour,
        Array.from({ length: PALETTE_SIZE }, (_, n) => categoryColor(n)),
        theme.borderStrong,
      ),
    [colour, theme],
  );
  return { columns, colour, label, colouring, edits };
}

/** Says how much of the data the picture shows. */
function caption(
  dataset: LoadedEmbedding,
  wanted: number,
  { cloud, explained, loading }: Projection,
  dims: number,
): string {
  const parts = [
    wanted < dataset.points
      ? `${formatCount(wanted)} of ${plural(dataset.points, "point")}, isolated`
      : plural(wanted, "point"),
  ];
  if (cloud && !loading && cloud.rows.length < wanted)
    parts[0] = `A random sample of ${formatCount(cloud.rows.length)} from ${parts[0]}`;
  parts.push(plural(dataset.dims, "dimension"));
  if (explained && settings.method.value === "pca") {
    const shown = [...new Set(settings.components.value.slice(0, dims))];
    parts.push(`${percent(shown.reduce((sum, component) => sum + (explained[component] ?? 0), 0))} of the variance`);
  }
  if (cloud && cloud === savedCloud.value) parts.push("as bookmarked");
  return parts.join(" · ");
}

export function EmbeddingView({ embedding, dataset, pickers, problems }: EmbeddingViewProps) {
  const [player] = useState(() => new Player());
  const [trustAnyway, setTrustAnyway] = useState(false);
  const { columns, colour, label, colouring, edits } = useColumns(dataset, !dataset.mismatched || trustAnyway);
  const image = useSpriteImage(dataset);
  // Another step may have fewer points.
  const rows = useMemo(() => isolated.value.filter((row) => row < dataset.points), [isolated.value, dataset.points]);
  const point = focus.value < dataset.points ? focus.value : -1;
  const projection = useProjection({ embedding, dataset, rows, label, classes: colour }, player);

  const near = { ...embedding, point, rows, count: settings.neighbours.value, metric: settings.metric.value };
  const found = useQuery("projector.neighbours", point < 0 ? null : near, {
    refreshOn: () => dataset.key,
  });
  const neighbours = useMemo(
    () => found.data?.filter(({ index }) => index < dataset.points && index !== point),
    [found.data, dataset.points, point],
  );
  const marked = useMemo(() => {
    if (point >= 0) return [point, ...(neighbours ?? []).map(({ index }) => index)];
    if (!picked.value.length) return search(label, query.value, rows.length ? rows : undefined);
    const shown = new Set(rows);
    return picked.value.filter((row) => row < dataset.points && (!shown.size || shown.has(row)));
  }, [point, neighbours, picked.value, query.value, label, rows]);

  const dims = settings.method.value === "custom" ? 2 : Number(settings.dims.value);
  const scene = useScene({ dataset, cloud: projection.cloud, dims, colouring, label, image, marked, focus: point });
  const sampled = projection.loading ? undefined : projection.cloud?.rows;
  const drawn = useMemo(
    () => (sampled && sampled.length < (rows.length || dataset.points) ? new Set(sampled) : undefined),
    [sampled, rows, dataset.points],
  );
  const context = { drawn, dataset, columns, label, colouring, image };
  const names = columns.map(({ name }) => name);
  const notes = [
    ...problems,
    ...dataset.notes,
    ...(image === null ? ["Points are drawn as dots: the sprite did not load."] : []),
  ];
  const { progress, loading, error, prompt } = projection;
  return (
    <>
      <Toolbar>
        {pickers}
        {columns.length > 0 && (
          <>
            <Select
              label="Colour"
              value={colour?.name ?? NO_COLUMN}
              options={[[NO_COLUMN, "None"], ...names]}
              onChange={(name) => (settings.colourBy.value = name)}
            />
            <Select
              label="Label"
              value={columns.includes(label) ? label.name : NO_COLUMN}
              options={[[NO_COLUMN, "Row"], ...names]}
              onChange={(name) => (settings.labelBy.value = name)}
            />
          </>
        )}
        <span class="grow" />
        <span class="row">
          <Bookmarks embedding={embedding} dataset={dataset} cloud={projection.cloud} />
          {!readOnly.value && <OpenFiles />}
          <Button
            icon={Download}
            title="Download the labels, with edits"
            disabled={!columns.length}
            onClick={() => download("metadata.tsv", toTsv(columns))}
          />
        </span>
      </Toolbar>
      <Toolbar>
        <MethodBar projection={projection} player={player} supervisor={colour?.name} />
      </Toolbar>
      <div class="stage-notes">
        {notes.map((note) => (
          <Notice key={note} tone="warn">
            {note}
          </Notice>
        ))}
        {dataset.mismatched && (
          <Notice>
            <Checkbox
              label="Use the labels anyway, matched from the first row"
              checked={trustAnyway}
              onChange={setTrustAnyway}
            />
          </Notice>
        )}
      </div>
      <div class="workspace">
        <div class="stage projector-stage" aria-busy={Boolean(loading)}>
          {error && <EmptyState title="This projection failed">{error}</EmptyState>}
          {prompt && <EmptyState title="Choose the axes">{prompt}</EmptyState>}
          {loading && !scene && <Loading label="Projecting" />}
          {scene && (
            <Scatter
              scene={scene}
              hasSprites={Boolean(image)}
              describe={(row) => row < dataset.points && <PointFacts {...context} row={row} />}
            />
          )}
          {scene && colour && colouring && <Legend column={colour} colouring={colouring} />}
          {scene && (
            <p class="stage-panel bottom left muted number projector-caption">
              {caption(dataset, rows.length || dataset.points, projection, dims)}
            </p>
          )}
          {scene && (loading || (progress && !progress.finished)) && (
            <Progress label="Projecting" fraction={progress && progress.done / progress.total} />
          )}
        </div>
        <SidePanel
          {...context}
          edited={edits.get(label.name)?.size}
          marked={marked}
          point={point}
          neighbours={neighbours}
          error={found.error}
        />
      </div>
    </>
  );
}
