import type { Signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { Segmented } from "../components/controls";
import type { Column } from "../components/Table";
import { formatBytes, formatCount } from "../core/format";
import type { ProfileKernel, ProfileOperation } from "../core/wire";
import { DataTable, figure, Pending, shareColumn, text } from "./parts";
import { grouping, operationSide, showSlowest, useProfile } from "./state";
import type { Target } from "./types";
import { formatMs, share, sum } from "./units";

const GROUPINGS = [
  ["type", "By type"],
  ["name", "By name"],
  ["shapes", "By input shapes"],
] as const;

export function GroupingChoice({ setting, shapes }: { setting: Signal<string>; shapes?: boolean }) {
  return (
    <Segmented
      label="Group by"
      value={setting.value}
      options={shapes ? GROUPINGS : GROUPINGS.slice(0, 2)}
      onChange={(next) => {
        setting.value = next;
      }}
    />
  );
}

function operationColumns(rows: ProfileOperation[], by: string): Column<ProfileOperation>[] {
  const totalOn = (side: string) => sum(rows.filter((op) => op.side === side).map((op) => op.selfMs));
  const totals: Record<string, number> = { Host: totalOn("Host"), Device: totalOn("Device") };
  const typesDiffer = rows.filter((op) => op.type !== op.name).length > rows.length / 10;
  return [
    text("name", by === "type" ? "Type" : "Operation", (op) => op.name, 270),
    ...(typesDiffer ? [text<ProfileOperation>("type", "Type", (op) => op.type, 130)] : []),
    ...(by === "shapes" ? [text<ProfileOperation>("input_shapes", "Input shapes", (op) => op.shapes, 220)] : []),
    text("side", "Side", (op) => op.side, 60),
    figure("count", "Count", (op) => op.count, formatCount, 64),
    figure("self_ms", "Self", (op) => op.selfMs, formatMs),
    shareColumn("self_percent", "Share of side", (op) => share(op.selfMs, totals[op.side])),
    figure("mean_self_ms", "Mean self", (op) => op.selfMs / op.count, formatMs),
    figure("total_ms", "Total", (op) => op.totalMs, formatMs),
    figure("mean_ms", "Mean", (op) => op.totalMs / op.count, formatMs),
  ];
}

export function OperationsView({ target }: { target: Target }) {
  const by = grouping.value;
  const { data, error } = useProfile("profile.operations", target, { by });
  const twoSides = data?.rows.some((op) => op.side !== data.rows[0].side);
  const side = twoSides ? operationSide.value : "Both";
  const columns = useMemo(() => operationColumns(data?.rows ?? [], by), [data, by]);
  const shown = useMemo(
    () => data && { ...data, rows: data.rows.filter((op) => side === "Both" || op.side === side) },
    [data, side],
  );
  if (!data || !shown) return <Pending error={error} />;
  return (
    <DataTable
      label="Operations"
      fileName={`${target.capture}-operations`}
      columns={columns}
      data={shown}
      sort={{ id: "self_ms", descending: true }}
      onRowClick={(operation) => showSlowest(target, { operation, by })}
    >
      <GroupingChoice shapes setting={grouping} />
      {twoSides && (
        <Segmented
          label="Side"
          value={side}
          options={["Both", "Host", "Device"]}
          onChange={(next) => (operationSide.value = next)}
        />
      )}
    </DataTable>
  );
}

function kernelColumns(rows: ProfileKernel[]): Column<ProfileKernel>[] {
  const total = sum(rows.map((kernel) => kernel.totalMs));
  const known = (value: number) => (value < 0 ? null : value);
  return [
    text("name", "Kernel", (kernel) => kernel.name, 250),
    text("operation", "Operation", (kernel) => kernel.op, 160),
    figure("count", "Count", (kernel) => kernel.count, formatCount, 60),
    figure("total_ms", "Total", (kernel) => kernel.totalMs, formatMs, 76),
    shareColumn("percent", "Share", (kernel) => share(kernel.totalMs, total)),
    figure("mean_ms", "Mean", (kernel) => kernel.totalMs / kernel.count, formatMs, 72),
    figure("min_ms", "Min", (kernel) => kernel.minMs, formatMs, 72),
    figure("max_ms", "Max", (kernel) => kernel.maxMs, formatMs, 72),
    text("grid", "Grid", (kernel) => kernel.grid, 84),
    text("block", "Block", (kernel) => kernel.block, 76),
    figure("registers", "Registers", (kernel) => known(kernel.registers), formatCount, 76),
    figure("shared_bytes", "Shared", (kernel) => known(kernel.sharedBytes), formatBytes, 70),
    figure(
      "occupancy_percent",
      "Occupancy",
      (kernel) => known(kernel.occupancy),
      (percent) => `${Math.round(percent)}%`,
      88,
    ),
    {
      ...text("tensor_cores", "Tensor Cores", (kernel) => (kernel.tensorCores ? "yes" : ""), 100),
      hint: "Guessed from the kernel's name",
    },
  ];
}

export function KernelsView({ target }: { target: Target }) {
  const { data, error } = useProfile("profile.kernels", target);
  const columns = useMemo(() => kernelColumns(data?.rows ?? []), [data]);
  if (!data) return <Pending error={error} />;
  return (
    <DataTable
      label="Kernels"
      fileName={`${target.capture}-kernels`}
      columns={columns}
      data={data}
      sort={{ id: "total_ms", descending: true }}
      onRowClick={(kernel) => showSlowest(target, { kernel })}
    />
  );
}
