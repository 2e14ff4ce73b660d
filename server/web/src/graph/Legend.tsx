import { Swatch } from "../components/controls";
import { themeColors } from "../core/theme";
import { type Colouring, HEAT, mix } from "./colours";

export function ColourLegend({ colours }: { colours: Colouring }) {
  const { surface } = themeColors.value;
  if (!colours.categories && !colours.hottest) return null;
  return (
    <div class="stage-panel bottom left legend">
      {colours.categories?.map(([name, hue]) => (
        <span key={name} class="row" title={name}>
          <Swatch color={hue} />
          <span class="ellipsis">{name.replace(/^\/job:localhost\/replica:0\/task:0\//, "")}</span>
        </span>
      ))}
      {colours.hottest && (
        <>
          <div
            class="legend-ramp"
            style={{ background: `linear-gradient(to right, ${mix(surface, HEAT, 0.05)}, ${mix(surface, HEAT, 0.6)})` }}
          />
          <span class="row muted number">
            <span class="grow">0</span>
            {colours.hottest}
          </span>
        </>
      )}
    </div>
  );
}

const BOX = "M4,2h22v13H4z";
const SYMBOLS: [path: string, dashed: boolean, meaning: string][] = [
  [BOX, false, "An operation or a layer"],
  [`${BOX}M17,8.5h6M20,5.5v6`, false, "A scope; double-click to open it"],
  [`${BOX}M26,5h3v13H7v-3`, false, "Numbered siblings"],
  [BOX, true, "An input that the graph does not define"],
  ["M3,9h25m-5,-3l5,3l-5,3", false, "Tensors; thicker when larger"],
  ["M3,9h25", true, "A control dependency"],
];

/** What the shapes mean, for the side panel while it has nothing else to show. */
export function Key() {
  return (
    <section class="side-section graph-key">
      <h3>Legend</h3>
      {SYMBOLS.map(([path, dashed, meaning]) => (
        <span key={meaning} class="row">
          <svg width="32" height="19" aria-hidden="true">
            <path d={path} stroke-dasharray={dashed ? "3 2" : undefined} />
          </svg>
          {meaning}
        </span>
      ))}
      <p>
        Constants, bookkeeping and nodes with many edges are set aside, and show their edges when selected. By
        structure, boxes of one colour hold the same operations.
      </p>
    </section>
  );
}
