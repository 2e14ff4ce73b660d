import { type Signal, signal, useSignal } from "@preact/signals";
import { Scan } from "lucide";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { CardFrame } from "../cards/CardFrame";
import type { CardProps } from "../cards/kinds";
import { Button, Checkbox } from "../components/controls";
import { formatCount, plural } from "../core/format";
import { ARROWS, followDrag, ZOOM_KEYS } from "../core/gestures";
import { useSize } from "../core/hooks";
import { useQuery } from "../core/query";
import type { MediaMesh } from "../core/wire";
import { runColor } from "../runs/groups";
import { type Bounds, boundsOf, type Camera, HOME, type Mesh, rasterize } from "./raster";
import { StepBar } from "./StepBar";
import { type Sample, SampleAtStep, useSamples } from "./samples";
import { keepFraming, shareViewpoint } from "./settings";
import { Fault, Tiles } from "./Tiles";

function bytesOf(encoded: string | null) {
  const text = atob(encoded ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const decode = ({ vertices, faces, colors }: MediaMesh): Mesh => ({
  vertices: new Float32Array(bytesOf(vertices).buffer),
  faces: new Int32Array(bytesOf(faces).buffer),
  colors: bytesOf(colors),
});

const sharedCamera = signal(HOME);
/** Small pictures are drawn at twice the size, for smooth edges. */
const PIXEL_BUDGET = 700_000;

function steer(camera: Signal<Camera>, dx: number, dy: number, panSide?: number): void {
  const { yaw, pitch, pan } = camera.value;
  const change: Partial<Camera> = panSide
    ? { pan: [pan[0] + dx / panSide, pan[1] + dy / panSide] }
    : { yaw: yaw + dx / 100, pitch: Math.max(-Math.PI / 2, Math.min(pitch + dy / 100, Math.PI / 2)) };
  camera.value = { ...camera.value, ...change };
}

function magnify(camera: Signal<Camera>, wanted: number): void {
  const { zoom, pan } = camera.value;
  const factor = Math.max(0.2, Math.min(zoom * wanted, 1000)) / zoom;
  camera.value = { ...camera.value, zoom: zoom * factor, pan: [pan[0] * factor, pan[1] * factor] };
}

function MeshView({ sample, color, expanded }: { sample: Sample; color: string; expanded?: boolean }) {
  const ref = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(ref);
  const ownCamera = useSignal(sharedCamera.peek());
  const camera = shareViewpoint.value ? sharedCamera : ownCamera;
  const { data, error, loading } = useQuery("media.mesh", sample.address, { refreshOn: () => 0 });
  const mesh = useMemo(() => data && decode(data), [data]);
  const fitted = useMemo(() => mesh && boundsOf(mesh.vertices), [mesh]);
  const bounds = useRef<Bounds | undefined>(undefined);
  if (fitted && !(keepFraming.value && bounds.current)) bounds.current = fitted;

  const [view, framing] = [camera.value, bounds.current];
  useEffect(() => {
    const frame = requestAnimationFrame(() => {
      if (!mesh || !framing || !canvas.current || !size.width || !size.height) return;
      const ratio = Math.max(1, Math.min(2, Math.sqrt(PIXEL_BUDGET / (size.width * size.height))));
      const picture = new ImageData(Math.round(size.width * ratio), Math.round(size.height * ratio));
      rasterize(mesh, framing, view, color, picture);
      Object.assign(canvas.current, { width: picture.width, height: picture.height });
      canvas.current.getContext("2d")?.putImageData(picture, 0, 0);
    });
    return () => cancelAnimationFrame(frame);
  }, [mesh, framing, view, color, size]);

  const side = Math.min(size.width, size.height);
  const [vertices, faces] = [(mesh?.vertices.length ?? 0) / 3, (mesh?.faces.length ?? 0) / 3];
  return (
    <div ref={ref} class="media-mesh">
      {error ? (
        <Fault cause={error} />
      ) : (
        <canvas
          ref={canvas}
          aria-busy={loading}
          aria-label="Mesh. Arrow keys orbit, and with Shift pan; plus and minus zoom; 0 resets."
          title="Drag to orbit, Shift-drag to pan, Ctrl-scroll to zoom"
          tabIndex={0}
          onPointerDown={(down) =>
            followDrag(down, (dx, dy) => steer(camera, dx, dy, down.shiftKey || down.button ? side : undefined))
          }
          onContextMenu={(event) => event.preventDefault()}
          onDblClick={() => (camera.value = HOME)}
          onWheel={(event) => {
            // A plain wheel scrolls the page, until the mesh has been clicked.
            if (!expanded && !event.ctrlKey && !event.altKey && document.activeElement !== canvas.current) return;
            event.preventDefault();
            magnify(camera, Math.exp(-Math.max(-0.4, Math.min(0.4, event.deltaY / 400))));
          }}
          onKeyDown={(event) => {
            const [arrow, factor] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
            if (event.ctrlKey || event.metaKey) return;
            if (arrow) steer(camera, 15 * arrow[0], 15 * arrow[1], event.shiftKey ? side : undefined);
            else if (factor) magnify(camera, factor);
            else if (event.key === "0") camera.value = HOME;
            else return;
            event.preventDefault();
          }}
        />
      )}
      {mesh && (
        <span class="media-facts ellipsis muted number">
          {faces > 0 && <span class="media-vertices">{formatCount(vertices)} vertices, </span>}
          {faces ? plural(faces, "face") : plural(vertices, "point")}
        </span>
      )}
    </div>
  );
}

export function MeshCard({ card, expanded }: CardProps) {
  const { steps, tiles, listOf } = useSamples(card, { least: { width: 105, height: 110 }, aspect: 1 });
  const moved = shareViewpoint.value && sharedCamera.value !== HOME;
  return (
    <CardFrame
      card={card}
      expanded={expanded}
      actions={
        moved && <Button icon={Scan} title="Fit to the data" pressed onClick={() => (sharedCamera.value = HOME)} />
      }
      menu={
        <>
          <Checkbox
            label="Share the viewpoint"
            checked={shareViewpoint.value}
            onChange={(on) => (shareViewpoint.value = on)}
          />
          <Checkbox
            label="Keep the framing between steps"
            checked={keepFraming.value}
            onChange={(on) => (keepFraming.value = on)}
          />
        </>
      }
    >
      <Tiles {...tiles}>
        {(place) => (
          <SampleAtStep card={card} place={place} list={listOf(place)} steps={steps}>
            {(sample) => <MeshView sample={sample} color={runColor(place.run.name)} expanded={expanded} />}
          </SampleAtStep>
        )}
      </Tiles>
      <StepBar card={card} steps={steps} />
    </CardFrame>
  );
}
