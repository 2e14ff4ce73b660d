import { bisector } from "d3-array";
import { scaleLinear } from "d3-scale";
import { Download } from "lucide";
import { useMemo, useRef, useState } from "preact/hooks";
import { Button, Checkbox, Select } from "../components/controls";
import { Card, EmptyState } from "../components/layout";
import { Tooltip } from "../components/overlays";
import type { Column } from "../components/Table";
import { download, toCsv } from "../core/download";
import { formatBytes, formatCount } from "../core/format";
import { useSize } from "../core/hooks";
import type { ProfileAllocation, ProfileAllocator } from "../core/wire";
import { DataTable, figure, Pending, shareColumn, text } from "./parts";
import { useProfile } from "./state";
import type { Target } from "./types";
import { formatNs, formatTick, share } from "./units";

type Point = ProfileAllocator["curve"][number];

const MARGIN = { left: 62, right: 12, top: 20, bottom: 20 };

function MemoryChart({ allocator, withReserved }: { allocator: ProfileAllocator; withReserved: boolean }) {
  const frame = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(frame);
  const [hover, setHover] = useState<{ point: Point; x: number; y: number }>();
  const { curve, peakTime, peakBytes } = allocator;
  const [first, last] = [curve[0].time, Math.max(curve[curve.length - 1].time, curve[0].time + 1)];
  const highest = Math.max(1, ...curve.map((point) => Math.max(point.inUse, withReserved ? point.reserved : 0)));
  const lowest = Math.min(0, ...curve.map((point) => point.inUse));
  // Ticks are round in the unit that they are written in.
  const unit = 1024 ** Math.floor(Math.log2(highest) / 10);
  const x = scaleLinear([first, last], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear([lowest / unit, highest / unit], [height - MARGIN.bottom, MARGIN.top]).nice(4);
  const outline = (bytes: (point: Point) => number) =>
    `M${x(first)} ${y(0)}${curve.map((point) => `H${x(point.time).toFixed(1)}V${y(bytes(point) / unit).toFixed(1)}`).join("")}H${x(last)}V${y(0)}`;
  const times = x.ticks(Math.max(2, width / 130));
  const onRight = x(peakTime) > width / 2;
  const track = (event: PointerEvent) => {
    const time = x.invert(event.clientX - (frame.current?.getBoundingClientRect().left ?? 0));
    const index = bisector((point: Point) => point.time).right(curve, time);
    setHover({ point: curve[Math.max(0, index - 1)], x: event.clientX, y: event.clientY });
  };
  return (
    <div ref={frame} class="profile-chart" onPointerMove={track} onPointerLeave={() => setHover(undefined)}>
      {width > 0 && (
        <svg class="profile-memory" width={width} height={height} role="img" aria-label="Memory in use over time">
          {y.ticks(4).map((tick) => (
            <g key={tick} transform={`translate(0 ${Math.round(y(tick)) + 0.5})`}>
              <line x1={MARGIN.left} x2={width - MARGIN.right} />
              <text x={MARGIN.left - 8} dy="4" text-anchor="end">
                {formatBytes(tick * unit)}
              </text>
            </g>
          ))}
          {times.map((tick) => (
            <text key={tick} x={Math.min(x(tick), width - 28)} y={height - 4} text-anchor="middle">
              {formatTick(tick, (times[1] ?? last + 1) - times[0], last)}
            </text>
          ))}
          {withReserved && <path class="reserved" d={outline((point) => point.reserved)} />}
          <path class="in-use" d={outline((point) => point.inUse)} />
          <circle class="peak" cx={x(peakTime)} cy={y(peakBytes / unit)} r="3.5" />
          <text class="peak" x={x(peakTime)} y={y(peakBytes / unit) - 8} text-anchor={onRight ? "end" : "start"}>
            Peak {formatBytes(peakBytes)} at {formatNs(peakTime)}
          </text>
          {hover && <circle cx={x(hover.point.time)} cy={y(hover.point.inUse / unit)} r="3" />}
        </svg>
      )}
      {hover && (
        <Tooltip x={hover.x} y={hover.y}>
          <strong>{formatBytes(hover.point.inUse)}</strong> in use at {formatNs(hover.point.time)}
          {hover.point.reserved > 0 && <p class="muted">{formatBytes(hover.point.reserved)} reserved</p>}
        </Tooltip>
      )}
    </div>
  );
}

export function MemoryView({ target }: { target: Target }) {
  const { data: allocators, error } = useProfile("profile.memory", target);
  const [chosen, setChosen] = useState("");
  const [withReserved, setWithReserved] = useState(false);
  const allocator = allocators?.find(({ name }) => name === chosen) ?? allocators?.[0];
  const table = useMemo(() => {
    const rows = allocator?.atPeak ?? [];
    const columns: Column<ProfileAllocation>[] = [
      text("operation", "Held at the peak by", (row) => row.op, 240),
      text("shapes", "Shapes", (row) => row.shapes, 150),
      figure("blocks", "Blocks", (row) => row.count || null, formatCount, 64),
      figure("bytes", "Size", (row) => row.bytes, formatBytes),
      shareColumn("percent", "Share", (row) => share(row.bytes, allocator?.peakBytes ?? 0)),
    ];
    return { columns, data: { rows, total: rows.length } };
  }, [allocator]);
  if (!allocators) return <Pending error={error} />;
  if (!allocator) return <EmptyState title="This host recorded no allocations" />;
  const fileName = `${target.capture}-${allocator.name}`;
  const saveCurve = () => {
    const rows = allocator.curve.map((point) => [point.time / 1e6, point.inUse, point.reserved]);
    download(`${fileName}-memory.csv`, toCsv([["time_ms", "in_use_bytes", "reserved_bytes"], ...rows]), "text/csv");
  };
  return (
    <div class="content">
      <Card
        class="profile-fixed"
        title="Memory in use"
        detail={allocator.relative ? "only what was allocated during the capture" : undefined}
        actions={
          <span class="row">
            {allocator.curve.some((point) => point.reserved > 0) && (
              <Checkbox label="Reserved" checked={withReserved} onChange={setWithReserved} />
            )}
            <Select
              bare
              label="Allocator"
              value={allocator.name}
              options={allocators.map(({ name }) => name)}
              onChange={setChosen}
            />
            <Button icon={Download} title="Save the curve as CSV" onClick={saveCurve} />
          </span>
        }
      >
        <MemoryChart key={allocator.name} allocator={allocator} withReserved={withReserved} />
      </Card>
      <div class="card profile-fill">
        <DataTable
          label="Allocations"
          fileName={`${fileName}-peak`}
          sort={{ id: "bytes", descending: true }}
          {...table}
        />
      </div>
    </div>
  );
}
