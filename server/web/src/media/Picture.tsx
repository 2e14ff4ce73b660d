import { useEffect, useRef, useState } from "preact/hooks";
import type { Size } from "../core/hooks";
import { fileUrl } from "./data";
import type { Sample } from "./samples";
import { brightness, contrast } from "./settings";
import { Fault } from "./Tiles";

/** How long the slider rests after a jump before its neighbours are fetched. While it is dragged they would be wasted. */
const REST_MS = 80;

/** An img element cannot read why it failed, so this asks again. */
async function causeOfFailure(url: string): Promise<string> {
  try {
    const response = await fetch(url);
    return response.ok ? "The image is damaged: the browser cannot decode it." : await response.text();
  } catch {
    return "The server could not be reached.";
  }
}

/** Once a step is shown, fills the browser's cache: ahead of a walk, or on both sides of a jump. */
function usePrefetch({ list, index, address }: Sample, shown: boolean): void {
  const last = useRef(index);
  useEffect(() => {
    if (!shown) return;
    const move = index - last.current;
    last.current = index;
    const load = (offsets: number[]) => {
      for (const near of offsets.map((offset) => index + offset)) {
        if (address.sample < list.samples[near])
          Object.assign(new Image(), { fetchPriority: "low", src: fileUrl(list, near, address.sample) });
      }
    };
    if (Math.abs(move) === 1) return load([move, 2 * move]);
    const timer = setTimeout(load, REST_MS, [1, -1]);
    return () => clearTimeout(timer);
  }, [list, index, address.sample, shown]);
}

interface PictureProps {
  sample: Sample;
  label: string;
  style?: Record<string, string>;
  onSize(size: Size): void;
}

/** The last image stays until the next has loaded, so that playing does not flicker. */
export function Picture({ sample, label, style, onSize }: PictureProps) {
  const url = fileUrl(sample.list, sample.index, sample.address.sample);
  const [outcome, setOutcome] = useState<{ url: string; cause?: string }>();
  usePrefetch(sample, outcome?.url === url);
  if (outcome?.url === url && outcome.cause) return <Fault cause={outcome.cause} />;
  const adjusted = brightness.value !== 1 || contrast.value !== 1;
  return (
    <img
      src={url}
      alt={`${label}, step ${sample.address.step}`}
      aria-busy={outcome?.url !== url}
      draggable={false}
      style={{ ...style, filter: adjusted ? `contrast(${contrast.value}) brightness(${brightness.value})` : "" }}
      onLoad={({ currentTarget }) => {
        setOutcome({ url });
        onSize({ width: currentTarget.naturalWidth, height: currentTarget.naturalHeight });
      }}
      onError={async ({ currentTarget }) => {
        const cause = await causeOfFailure(url);
        if (currentTarget.getAttribute("src") === url) setOutcome({ url, cause });
      }}
    />
  );
}
