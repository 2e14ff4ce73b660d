import { useSignal } from "@preact/signals";
import { Image as ImageIcon, Scan, SquareDashed, Type } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button } from "../components/controls";
import { Tooltip } from "../components/overlays";
import { formatCount } from "../core/format";
import { ARROWS, followDrag, offsetIn, useWheelZoom, ZOOM_KEYS } from "../core/gestures";
import { useSize } from "../core/hooks";
import { HOME, orbited, unitOf, zoomed } from "./camera";
import { type Frame, MAX_SPRITES, Painter, pointAt, type Scene } from "./paint";
import { camera, hovered, select, settings } from "./settings";

interface ScatterProps {
  scene: Scene;
  hasSprites: boolean;
  describe: (row: number) => ComponentChildren;
}

type Spot = { x: number; y: number };

const inPixels = (lengths: Record<string, number>) =>
  Object.fromEntries(Object.entries(lengths).map(([name, length]) => [name, `${length}px`]));

/** The canvas, and all that the pointer and the keys do on it. */
export function Scatter({ scene, hasSprites, describe }: ScatterProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const [painter] = useState(() => new Painter());
  const frame = useRef<Frame>(undefined);
  const [boxing, setBoxing] = useState(false);
  const [crowded, setCrowded] = useState(false);
  const pointer = useSignal<Spot | null>(null);
  const box = useSignal<[Spot, Spot] | null>(null);

  useEffect(() => {
    let request = 0;
    const draw = () => {
      request = 0;
      if (!canvas.current || !size.width || !size.height) return;
      frame.current = painter.paint(canvas.current, size, scene, camera.peek());
      setCrowded(frame.current.order.length > MAX_SPRITES);
    };
    draw();
    let first = true;
    const stop = camera.subscribe(() => {
      if (!first) request ||= requestAnimationFrame(draw);
      first = false;
    });
    return () => {
      stop();
      cancelAnimationFrame(request);
    };
  }, [scene, size]);

  const unit = unitOf(size.width, size.height);
  const pan = (dx: number, dy: number) => {
    camera.value = { ...camera.value, panX: camera.value.panX + dx / unit, panY: camera.value.panY + dy / unit };
  };
  const orbit = (dx: number, dy: number) => {
    camera.value = orbited(camera.value, dx / 160, dy / 160);
  };
  useWheelZoom(canvas, (factor, x, y) => {
    hovered.value = -1;
    camera.value = zoomed(camera.value, factor, (x - size.width / 2) / unit, (y - size.height / 2) / unit);
  });

  const rowAt = (event: MouseEvent) => {
    const { x, y } = offsetIn(canvas.current, event);
    return (frame.current && scene.rows[pointAt(frame.current, x, y)]) ?? -1;
  };
  const selectBox = ([a, b]: [Spot, Spot]) => {
    const { order, screen } = frame.current as Frame;
    const between = (value: number, p: number, q: number) => (value - p) * (value - q) <= 0;
    const inside = order.filter((i) => between(screen[3 * i], a.x, b.x) && between(screen[3 * i + 1], a.y, b.y));
    select(Array.from(inside, (i) => scene.rows[i]).sort((p, q) => p - q));
  };
  const onPointerDown = (down: PointerEvent) => {
    hovered.value = -1;
    const start = offsetIn(canvas.current, down);
    const stretch = (_dx: number, _dy: number, event: PointerEvent) => {
      box.value = [start, offsetIn(canvas.current, event)];
    };
    const turns = scene.dims === 3 && down.button === 0 && !down.ctrlKey && !down.metaKey;
    followDrag(down, boxing || down.shiftKey ? stretch : turns ? orbit : pan, (dragged) => {
      if (box.value) selectBox(box.value);
      else if (!dragged && down.button === 0) select([rowAt(down)].filter((row) => row >= 0));
      box.value = null;
      setBoxing(false);
    });
  };
  const onPointerMove = (event: PointerEvent) => {
    if (event.buttons) return;
    hovered.value = rowAt(event);
    pointer.value = hovered.value < 0 ? null : { x: event.clientX, y: event.clientY };
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const [arrow, factor] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && scene.dims === 3 && !event.shiftKey) orbit(20 * arrow[0], 20 * arrow[1]);
    else if (arrow) pan(-40 * arrow[0], -40 * arrow[1]);
    else if (factor) camera.value = zoomed(camera.value, factor);
    else if (event.key === "0") camera.value = HOME;
    else if (event.key === "Escape") select([]);
    else return;
    event.preventDefault();
  };

  const { labels, sprites } = settings;
  const at = hovered.value < 0 ? -1 : Array.prototype.indexOf.call(scene.rows, hovered.value);
  const [from, to] = box.value ?? [];
  return (
    <>
      <canvas
        ref={canvas}
        class={boxing || at >= 0 ? "projector-aiming" : undefined}
        role="img"
        aria-label={`Scatter plot of ${formatCount(scene.rows.length)} points`}
        tabIndex={0}
        onPointerDown={onPointerDown}
        onPointerMove={onPointerMove}
        onPointerLeave={() => ([hovered.value, pointer.value] = [-1, null])}
        onContextMenu={(event) => event.preventDefault()}
        onKeyDown={onKeyDown}
      />
      {at >= 0 && frame.current && (
        <div
          class="projector-ring"
          style={inPixels({
            left: frame.current.screen[3 * at],
            top: frame.current.screen[3 * at + 1],
            width: 2.8 * frame.current.reach + 8,
          })}
        />
      )}
      {at >= 0 && pointer.value && <Tooltip {...pointer.value}>{describe(hovered.value)}</Tooltip>}
      {from && to && (
        <div
          class="projector-box"
          style={inPixels({
            left: Math.min(from.x, to.x),
            top: Math.min(from.y, to.y),
            width: Math.abs(from.x - to.x),
            height: Math.abs(from.y - to.y),
          })}
        />
      )}
      <div class="stage-panel top right tools">
        <Button
          icon={SquareDashed}
          title="Select with a box (Shift and drag)"
          pressed={boxing}
          onClick={() => setBoxing(!boxing)}
        />
        <Button
          icon={Type}
          title="Label the points"
          pressed={labels.value}
          onClick={() => (labels.value = !labels.value)}
        />
        {hasSprites && (
          <Button
            icon={ImageIcon}
            title="Show sprites"
            pressed={sprites.value}
            onClick={() => (sprites.value = !sprites.value)}
          />
        )}
        <Button icon={Scan} title="Fit to the data (0)" onClick={() => (camera.value = HOME)} />
      </div>
      {scene.sprite && crowded && (
        <p class="projector-hint muted">Sprites appear once {formatCount(MAX_SPRITES)} points or fewer are in view.</p>
      )}
    </>
  );
}
