// What the server needs to draw a card as `tbgo plot` does.
import type { CardSpec } from "../cards/cards";
import type { Axes } from "../chart/lineScene";
import { toast } from "../components/overlays";
import { copyText, downloadFile } from "../core/download";
import { call, type Params } from "../core/rpc";
import { currentView } from "../core/view";
import type { FigureOptions } from "../core/wire";

export type FigureRequest = Params<"figure.preview"> & { card: { title: string }; options: FigureOptions };

export function figureRequest({ title, quantities }: CardSpec, axes: Axes): FigureRequest {
  const range = (ends?: readonly (number | null)[] | null) => ends?.map((end) => end ?? "").join(",");
  return {
    view: { ...currentView(), logY: String(Boolean(axes.logY)), clipOutliers: String(Boolean(axes.clipOutliers)) },
    card: { title, quantities },
    options: { xRange: range(axes.xRange), yRange: range(axes.yRange) },
    format: "pdf",
  };
}

export async function downloadFigure(request: FigureRequest, format: string): Promise<void> {
  // A refusal is shown here, where a download's would be lost.
  await call("figure.preview", request);
  await downloadFile("figure.download", { ...request, format });
}

export async function copyFigureCommand(request: FigureRequest): Promise<void> {
  await copyText(await call("figure.command", request));
  toast("Copied the tbgo plot command");
}
