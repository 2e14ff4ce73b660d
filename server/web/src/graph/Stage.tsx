import { type Signal, useSignal } from "@preact/signals";
import { Scan, ZoomIn, ZoomOut } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../components/controls";
import { ARROWS, followDrag, useWheelZoom, ZOOM_KEYS } from "../core/gestures";
import { useSize } from "../core/hooks";
import { Minimap } from "./Minimap";
import type { Box, Picture } from "./picture";
import { selected, wanted } from "./settings";
import { fitted, holding, showing, type Viewport, zoomedAbout } from "./viewport";

interface StageProps {
  picture: Picture;
  drawing: ComponentChildren;
  onToggle: (id: number) => void;
  children: ComponentChildren;
}

/** The only part that renders again while the user pans. */
function Camera({ view, children }: { view: Signal<Viewport>; children: ComponentChildren }) {
  const { x, y, scale } = view.value;
  return <g transform={`translate(${x} ${y}) scale(${scale})`}>{children}</g>;
}

/** Pans and zooms a drawing, and turns clicks and keys into selecting and opening. */
export function Stage({ picture, drawing, onToggle, children }: StageProps) {
  const stage = useRef<HTMLDivElement>(null);
  const svg = useRef<SVGSVGElement>(null);
  const size = useSize(stage);
  const view = useSignal<Viewport>({ x: 0, y: 0, scale: 1 });
  const shown = useRef<{ picture: Picture; width: number }>(undefined);
  const anchor = useRef(0);
  const find = (id: number, within = picture) => within.boxes.find(({ node }) => node.id === id);

  useLayoutEffect(() => {
    if (!size.width) return;
    const { picture: last, width: lastWidth = 0 } = shown.current ?? {};
    shown.current = { picture, width: size.width };
    if (!last) {
      const [start, first] = [fitted(picture, size, true), find(selected.peek()) ?? picture.boxes[0]];
      view.value = first ? showing(start, first, size) : start;
    } else if (last === picture) {
      // A frame that is resized keeps its middle.
      if (size.width !== lastWidth) view.value = { ...view.peek(), x: view.peek().x + (size.width - lastWidth) / 2 };
    } else {
      const id = anchor.current || selected.peek();
      const [before, after] = [find(id, last), find(id)];
      anchor.current = 0;
      if (before && after) view.value = holding(view.peek(), before, after);
      else if (!wanted.peek()) view.value = fitted(picture, size, true);
    }
    const target = find(wanted.value);
    if (target) {
      view.value = showing(view.peek(), target, size);
      wanted.value = 0;
    }
  }, [picture, size, wanted.value]);

  const zoom = (factor: number, x = size.width / 2, y = size.height / 2) => {
    view.value = zoomedAbout(view.value, factor, { x, y });
  };
  const pan = (dx: number, dy: number) => {
    view.value = { ...view.value, x: view.value.x + dx, y: view.value.y + dy };
  };
  const fit = () => {
    view.value = fitted(picture, size);
  };
  useWheelZoom(svg, zoom);

  const boxAt = (event: Event) => find(Number((event.target as Element).closest("[data-id]")?.getAttribute("data-id")));
  const isToggle = (event: Event) => Boolean((event.target as Element).closest(".graph-toggle"));
  const toggle = (box?: Box) => {
    if (!box || box.node.kind === "op") return;
    anchor.current = box.node.id;
    onToggle(box.node.id);
  };
  const onPointerDown = (down: PointerEvent) =>
    down.button === 0 &&
    followDrag(down, pan, (dragged) => {
      if (dragged) return;
      if (isToggle(down)) toggle(boxAt(down));
      else selected.value = boxAt(down)?.node.id ?? 0;
    });
  const onKeyDown = (event: KeyboardEvent) => {
    const [arrow, factor, box] = [ARROWS[event.key], ZOOM_KEYS[event.key], boxAt(event)];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) pan(-60 * arrow[0], -60 * arrow[1]);
    else if (factor) zoom(factor);
    else if (event.key === "0") fit();
    else if (event.key === "Escape") selected.value = 0;
    else if (event.key === "Enter" || event.key === " ") {
      selected.value = box?.node.id ?? 0;
      if (event.key === "Enter") toggle(box);
    } else return;
    event.preventDefault();
  };
  const onFocusIn = (event: FocusEvent) => {
    const box = boxAt(event);
    if (box && (event.target as Element).matches(":focus-visible")) view.value = showing(view.value, box, size);
  };

  return (
    <div class="stage graph-stage" ref={stage}>
      <svg
        ref={svg}
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: its boxes are focusable tree items
        role="tree"
        aria-label="Model graph"
        tabindex={0}
        onPointerDown={onPointerDown}
        onDblClick={(event) => isToggle(event) || toggle(boxAt(event))}
        onKeyDown={onKeyDown}
        onFocusIn={onFocusIn}
      >
        {size.width > 0 && <Camera view={view}>{drawing}</Camera>}
      </svg>
      <div class="stage-panel top right tools">
        <Button icon={ZoomIn} title="Zoom in (+)" onClick={() => zoom(1.3)} />
        <Button icon={ZoomOut} title="Zoom out (-)" onClick={() => zoom(1 / 1.3)} />
        <Button icon={Scan} title="Fit to the data (0)" onClick={fit} />
      </div>
      <Minimap picture={picture} view={view} screen={size} />
      {children}
    </div>
  );
}
