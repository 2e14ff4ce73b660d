import type { Signal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import { followDrag, offsetIn } from "../core/gestures";
import type { Picture } from "./picture";
import type { Size } from "./types";
import { centredOn, type Viewport } from "./viewport";

/** The whole picture in small, while some of it is off the screen. */
export function Minimap({ picture, view, screen }: { picture: Picture; view: Signal<Viewport>; screen: Size }) {
  const ref = useRef<SVGSVGElement>(null);
  const [closed, open] = useMemo(
    () =>
      [false, true].map((open) =>
        picture.boxes
          .map((box) => (box.open === open ? `M${box.x},${box.y}h${box.width}v${box.height}h${-box.width}z` : ""))
          .join(""),
      ),
    [picture],
  );
  const { x, y, scale } = view.value;
  const seen = { x: -x / scale, y: -y / scale, width: screen.width / scale, height: screen.height / scale };
  if (seen.x <= 0 && seen.y <= 0 && seen.x + seen.width >= picture.width && seen.y + seen.height >= picture.height)
    return null;

  const longest = Math.min(170, screen.width / 4);
  const side = (length: number) => Math.max(44, (longest * length) / Math.max(picture.width, picture.height));
  const [width, height] = [side(picture.width), side(picture.height)];
  const jump = (event: PointerEvent) => {
    const at = offsetIn(ref.current, event);
    view.value = centredOn(
      view.value,
      { x: (at.x / width) * picture.width, y: (at.y / height) * picture.height },
      screen,
    );
  };
  const onPointerDown = (down: PointerEvent) => {
    jump(down);
    followDrag(down, (_dx, _dy, event) => jump(event));
  };
  return (
    <div class="stage-panel bottom right graph-minimap">
      <svg
        ref={ref}
        width={width}
        height={height}
        viewBox={`0 0 ${picture.width} ${picture.height}`}
        preserveAspectRatio="none"
        aria-hidden="true"
        onPointerDown={onPointerDown}
      >
        <path class="open" d={open} />
        <path class="closed" d={closed} />
        <rect {...seen} />
      </svg>
    </div>
  );
}
