import { Pause, Play, RotateCcw, Settings2, Shuffle } from "lucide";
import { Button, Checkbox, Segmented, Select, Slider, TextField } from "../components/controls";
import { Popover, toast } from "../components/overlays";
import { formatCount } from "../core/format";
import { reproject, settings, VALID } from "./settings";
import type { Player, Projection } from "./useProjection";

const METHODS = [
  ["pca", "PCA"],
  ["tsne", "t-SNE"],
  ["umap", "UMAP"],
  ["custom", "Custom"],
] as const;
export const METRICS = [
  ["cosine", "Cosine"],
  ["euclidean", "Euclidean"],
] as const;

export const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

interface NumberProps {
  name: keyof typeof VALID;
  label: string;
  /** The values that it takes, in words. */
  takes: string;
  /** What stands for 0. */
  zero?: string;
  width?: number;
}

export function NumberSetting({ name, label, takes, zero, width = 48 }: NumberProps) {
  const setting = settings[name];
  const commit = (text: string) => {
    if (!VALID[name](Number(text))) toast(`${label} takes ${takes}.`, true);
    else if (name === "neighbours") setting.value = Number(text);
    else reproject(() => (setting.value = Number(text)));
  };
  return (
    <TextField
      label={label}
      width={width}
      placeholder={zero}
      value={zero && !setting.value ? "" : String(setting.value)}
      onChange={commit}
    />
  );
}

function Components({ explained = [] }: Projection) {
  const { components, dims } = settings;
  const options = explained.map((share, index) => [String(index), `#${index + 1} ${percent(share)}`] as const);
  return ["X", "Y", "Z"]
    .slice(0, Math.min(Number(dims.value), explained.length))
    .map((axis, index) => (
      <Select
        key={axis}
        label={axis}
        value={String(components.value[index])}
        options={options}
        onChange={(value) => reproject(() => (components.value = components.value.with(index, Number(value))))}
      />
    ));
}

function Ends() {
  const { ends } = settings;
  return ["Left", "Right", "Bottom", "Top"].map((label, index) => (
    <TextField
      key={label}
      label={label}
      width={60}
      value={ends.value[index]}
      onChange={(text) => reproject(() => (ends.value = ends.value.with(index, text)))}
    />
  ));
}

function LayoutSettings({ supervisor }: { supervisor?: string }) {
  const { method, layoutMetric, supervision } = settings;
  return (
    <Popover icon={Settings2} title="More settings">
      <div class="stack projector-settings">
        {method.value === "tsne" ? (
          <NumberSetting
            name="learningRate"
            label="Learning rate"
            takes="a number up to 100,000"
            zero="auto"
            width={70}
          />
        ) : (
          <NumberSetting name="minDistance" label="Minimum distance" takes="a number from 0 to 1" width={70} />
        )}
        <NumberSetting name="sample" label="Most points" takes="a whole number from 4 to 100,000" width={70} />
        <NumberSetting name="seed" label="Seed" takes="a whole number" width={70} />
        <Select
          label="Distance"
          value={layoutMetric.value}
          options={METRICS}
          onChange={(value) => reproject(() => (layoutMetric.value = value))}
        />
        {method.value === "tsne" && supervisor && (
          <Slider
            label={`Supervise by ${supervisor}`}
            max={1}
            step={0.1}
            value={supervision.value}
            onChange={(value) => reproject(() => (supervision.value = value))}
          >
            <span class="number">{supervision.value.toFixed(1)}</span>
          </Slider>
        )}
      </div>
    </Popover>
  );
}

function Transport({ player, projection: { progress } }: { player: Player; projection: Projection }) {
  const paused = player.paused.value;
  const state = progress?.finished
    ? "Done"
    : paused
      ? "Paused"
      : progress?.searching
        ? "Finding neighbours"
        : "Iteration";
  return (
    <span class="row">
      <Button
        icon={paused ? Play : Pause}
        title={paused ? "Resume" : "Pause"}
        disabled={!progress || progress.finished}
        onClick={() => player.pause(!paused)}
      />
      {settings.method.value === "tsne" && (
        <Button icon={Shuffle} title="Perturb" disabled={!progress} onClick={() => player.perturb()} />
      )}
      <Button icon={RotateCcw} title="Run again" onClick={() => reproject(() => player.restarts.value++)} />
      {progress && (
        <span class="muted number projector-progress">
          {state} {progress.finished ? "" : `${formatCount(progress.done)} of ${formatCount(progress.total)}`}
        </span>
      )}
    </span>
  );
}

/** The choice of projection, and its settings. */
export function MethodBar({
  projection,
  player,
  supervisor,
}: {
  projection: Projection;
  player: Player;
  supervisor?: string;
}) {
  const { method, dims, spherize } = settings;
  return (
    <>
      <Segmented
        label="Projection"
        value={method.value}
        options={METHODS}
        onChange={(value) => reproject(() => (method.value = value))}
      />
      {method.value !== "custom" && (
        <Segmented
          label="Dimensions"
          value={dims.value}
          options={[
            ["2", "2D"],
            ["3", "3D"],
          ]}
          onChange={(value) => reproject(() => (dims.value = value))}
        />
      )}
      <Checkbox label="Spherise" checked={spherize.value} onChange={(on) => reproject(() => (spherize.value = on))} />
      {method.value === "pca" && <Components {...projection} />}
      {method.value === "custom" && <Ends />}
      {method.value === "tsne" && <NumberSetting name="perplexity" label="Perplexity" takes="a number from 1 to 200" />}
      {method.value === "umap" && (
        <NumberSetting name="umapNeighbours" label="Neighbourhood" takes="a whole number from 2 to 200" />
      )}
      {(method.value === "tsne" || method.value === "umap") && (
        <span class="row">
          <LayoutSettings supervisor={supervisor} />
          <Transport player={player} projection={projection} />
        </span>
      )}
    </>
  );
}
