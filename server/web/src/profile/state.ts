import { batch, signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { attempt } from "../components/overlays";
import { useQuery } from "../core/query";
import { call, type Method, type Params } from "../core/rpc";
import { viewChoice, viewPlace, viewSetting } from "../core/view";
import type { CaptureState } from "../core/wire";
import { padded } from "./timeline/geometry";
import type { Target } from "./types";

export const VIEWS = ["overview", "input", "operations", "kernels", "memory", "timeline", "compare"] as const;
export type ViewName = (typeof VIEWS)[number];

export const view = viewPlace("profile.view", VIEWS);
export const captureName = viewSetting<string>("profile.capture", "");
export const hostName = viewSetting<string>("profile.host", "");
export const baselineName = viewSetting<string>("profile.baseline", "");
export const grouping = viewChoice("profile.by", ["name", "type", "shapes"]);
export const operationSide = viewChoice("profile.side", ["Both", "Host", "Device"]);
/** By type at first, since Keras numbers a rebuilt model's layers anew. */
export const comparedBy = viewChoice("profile.compareBy", ["type", "name"]);
export const timelineQuery = viewSetting<string>("profile.find", "");
/** The timeline's start and end in nanoseconds; empty for the whole capture. */
export const timelineRange = viewSetting<number[]>(
  "profile.range",
  [],
  (range) => range.length === 0 || (range.length === 2 && range.every(Number.isFinite) && range[0] < range[1]),
);

export function showCapture(capture: string, host = "") {
  batch(() => {
    captureName.value = capture;
    hostName.value = host;
    timelineRange.value = [];
  });
}

export function showInTimeline(query: string, range: number[] = []) {
  batch(() => {
    timelineQuery.value = query;
    timelineRange.value = range;
    view.value = "timeline";
  });
}

/** The span that the timeline picks when it next opens. */
export const spanToPick = signal<{ track: number; span: number } | null>(null);

/** Opens the timeline at the slowest occurrence of a table's row. */
export function showSlowest(target: Target, row: Params<"profile.slowest">) {
  void attempt(async () => {
    const place = await call("profile.slowest", { ...target, ...row });
    const { start, end } = padded({ start: place.start, end: Math.max(place.end, place.start + 1) }, 1);
    spanToPick.value = { track: place.track, span: place.span };
    showInTimeline(place.name, [Math.floor(start), Math.ceil(end)]);
  });
}

/** A file can change in place without the board noticing, on NFS above all. */
const RECHECK_MS = 5000;

/** Opens a capture. While a changed file is read again, `opened` stays what it was. Key the caller by the capture. */
export function useCapture(capture: string) {
  const latest = useRef<{ opened?: CaptureState; reading: boolean }>({ reading: true }).current;
  const { data, error } = useQuery(
    "profile.open",
    { capture },
    {
      get pollMs() {
        return latest.reading ? 1 : RECHECK_MS;
      },
    },
  );
  latest.reading = !error && !data?.ready;
  if (data?.ready || error) latest.opened = data;
  return { opened: latest.opened, reading: latest.reading ? data : undefined, error };
}

/** Asks about a capture, and again only when its files change. Null parameters ask for nothing. */
export function useProfile<M extends Method>(method: M, target: Target, params?: Params<M> | null) {
  const request: object | null = params === null ? null : { ...target, ...params };
  return useQuery(method, request as Params<M> | null, { refreshOn: () => 0 });
}
