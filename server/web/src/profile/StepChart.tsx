import { scaleLinear } from "d3-scale";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Tooltip } from "../components/overlays";
import { prepareCanvas, useSize } from "../core/hooks";
import { themeColors } from "../core/theme";
import type { ProfileStep } from "../core/wire";
import { type Part, PartsLegend } from "./parts";
import { showInTimeline } from "./state";
import { padded } from "./timeline/geometry";
import { formatMs, formatTick, sum } from "./units";

const MARGIN = { left: 58, top: 8, bottom: 20 };
const WIDEST_SLOT = 96;

/** One stacked bar a step. Clicking a bar opens that step in the timeline. */
export function StepChart({ steps, partsOf }: { steps: ProfileStep[]; partsOf: (causes: number[]) => Part[] }) {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(frame);
  const [hover, setHover] = useState<{ step: ProfileStep; x: number; y: number }>();
  const slot = Math.min((size.width - MARGIN.left) / steps.length, WIDEST_SLOT);
  const colors = themeColors.value;

  useLayoutEffect(() => {
    if (!canvas.current || !size.width) return;
    const pen = prepareCanvas(canvas.current, size);
    const bottom = size.height - MARGIN.bottom;
    const longest = steps.reduce((most, step) => Math.max(most, sum(step.causes)), 1e-6);
    const y = scaleLinear([0, longest], [bottom, MARGIN.top]).nice(4);
    const ticks = y.ticks(4);
    pen.font = `11px ${colors.font}`;
    pen.textAlign = "right";
    pen.textBaseline = "middle";
    for (const tick of ticks) {
      pen.fillStyle = colors.grid;
      pen.fillRect(MARGIN.left, Math.round(y(tick)), size.width, 1);
      pen.fillStyle = colors.muted;
      pen.fillText(formatTick(tick * 1e6, ticks[1] * 1e6, longest * 1e6), MARGIN.left - 8, y(tick));
    }
    const labelWidth = pen.measureText(steps[steps.length - 1].name.slice(-24)).width + 16;
    const gap = slot > 4 ? slot * 0.22 : 0;
    pen.textAlign = "center";
    steps.forEach((step, index) => {
      const left = MARGIN.left + index * slot;
      let below = 0;
      for (const { color, ms } of partsOf(step.causes)) {
        pen.fillStyle = color;
        pen.fillRect(left + gap / 2, y(below + ms), Math.max(1, slot - gap), y(below) - y(below + ms));
        below += ms;
      }
      if (index % Math.ceil(labelWidth / slot) === 0 && left + slot / 2 + labelWidth / 2 - 8 <= size.width) {
        pen.fillStyle = colors.muted;
        pen.fillText(step.name.slice(-24), left + slot / 2, bottom + 12);
      }
    });
  }, [steps, partsOf, size, slot, colors]);

  const stepAt = (event: MouseEvent): ProfileStep | undefined =>
    steps[Math.floor((event.offsetX - MARGIN.left) / slot)];
  const open = (step?: ProfileStep) => {
    if (!step || step.end <= step.start) return;
    const { start, end } = padded(step, 0.03);
    showInTimeline("", [Math.round(start), Math.round(end)]);
  };
  return (
    <div ref={frame} class="profile-chart" role="img" aria-label="Time of each step, stacked by cause">
      <canvas
        ref={canvas}
        style={{ cursor: hover && hover.step.end > hover.step.start ? "pointer" : undefined }}
        onPointerMove={(event) => {
          const step = stepAt(event);
          setHover(step && { step, x: event.clientX, y: event.clientY });
        }}
        onPointerLeave={() => setHover(undefined)}
        onClick={(event) => open(stepAt(event))}
      />
      {hover && (
        <Tooltip x={hover.x} y={hover.y}>
          <strong>
            Step {hover.step.name}: {formatMs(sum(hover.step.causes))}
          </strong>
          <PartsLegend parts={partsOf(hover.step.causes)} />
        </Tooltip>
      )}
    </div>
  );
}
