import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../core/rpc";
import { themeColors } from "../core/theme";
import type { GraphScope } from "../core/wire";
import type { Flow, FlowRequest } from "./flow";
import { drawPicture, type Picture } from "./picture";

const KEPT_FLOWS = 500;

interface Pending {
  resolve(flow: Flow): void;
  reject(error: Error): void;
}

let worker: Worker | undefined;
let lastId = 0;
const pending = new Map<number, Pending>();
/** Layouts by their request: repeated blocks, and scopes that a change did not touch, are laid out once. */
const flows = new Map<string, Promise<Flow>>();

/** Starts the worker, which loads while the graph does. */
export function layoutWorker(): Worker {
  if (worker) return worker;
  worker = new Worker("layout.worker.js");
  worker.onmessage = ({ data }: MessageEvent<{ id: number; flow?: Flow; error?: string }>) => {
    if (data.flow) pending.get(data.id)?.resolve(data.flow);
    else pending.get(data.id)?.reject(new Error(`The layout failed: ${data.error}`));
    pending.delete(data.id);
  };
  worker.onerror = () => {
    for (const { reject } of pending.values()) reject(new Error("The layout worker did not load. Reload the page."));
    pending.clear();
    flows.clear();
    worker = undefined;
  };
  return worker;
}

function layOut(request: FlowRequest): Promise<Flow> {
  const key = JSON.stringify(request);
  const flow =
    flows.get(key) ??
    new Promise<Flow>((resolve, reject) => {
      pending.set(++lastId, { resolve, reject });
      layoutWorker().postMessage({ id: lastId, request });
    });
  if (flows.size >= KEPT_FLOWS) flows.clear();
  flows.set(key, flow);
  return flow;
}

function textMeasure(): (text: string) => number {
  const context = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  context.font = `500 12px ${themeColors.peek().font}`;
  return (text) => context.measureText(text).width;
}

/** The picture of the given scopes. The last one stays while the next is laid out. */
export function usePicture(scopes: GraphScope[] | undefined, moved: number[]): { picture?: Picture; error?: string } {
  const [state, setState] = useState({});
  useEffect(() => {
    if (!scopes) return;
    let current = true;
    drawPicture({
      scopes: new Map(scopes.map((s) => [s.id, s])),
      moved: new Set(moved),
      measure: textMeasure(),
      layOut,
    }).then(
      (picture) => current && setState({ picture }),
      (error) => current && setState({ error: messageOf(error) }),
    );
    return () => {
      current = false;
    };
  }, [scopes, moved]);
  return state;
}
