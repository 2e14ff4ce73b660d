import { type FlowRequest, layOutFlow } from "./flow";

self.onmessage = ({ data }: MessageEvent<{ id: number; request: FlowRequest }>) => {
  try {
    self.postMessage({ id: data.id, flow: layOutFlow(data.request) });
  } catch (error) {
    self.postMessage({ id: data.id, error: String(error) });
  }
};
