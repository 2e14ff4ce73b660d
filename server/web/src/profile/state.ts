import { batch } from "@preact/signals";
import { useRef } from "preact/hooks";
import { useQuery } from "../core/query";
import type { Method, Params } from "../core/rpc";
import { viewChoice, viewSetting } from "../core/view";
import type { CaptureState } from "../core/wire";
import type { Target } from "./types";

export const VIEWS = ["overview", "input", "operations", "kernels", "memory", "timeline", "compare"] as const;
export type ViewName = (typeof VIEWS)[number];

export const view = viewChoice("profile.view", VIEWS);
export const captureName = viewSetting<string>("profile.capture", "");
export const hostName = viewSetting<string>("profile.host", "");
export const baselineName = viewSetting<string>("profile.baseline", "");
export const grouping = viewChoice("profile.by", ["name", "type", "shapes"]);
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
