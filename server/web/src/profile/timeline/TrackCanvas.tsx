import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Notice } from "../../components/layout";
import { Tooltip } from "../../components/overlays";
import { plural } from "../../core/format";
import { prepareCanvas, useSize } from "../../core/hooks";
import { dark, themeColors } from "../../core/theme";
import type { ProfileDetails } from "../../core/wire";
import { timelineQuery, useProfile } from "../state";
import type { Target } from "../types";
import { formatNs } from "../units";
import { type Area, draw } from "./draw";
import { type Box, bandsWithin, boxAt, fetchWindow, ROW, RULER, rowTop, stackBands, tracksOf } from "./geometry";
import type { Camera } from "./navigation";

interface Props {
  target: Target;
  camera: Camera;
  picked: ProfileDetails | undefined;
  area: Area | null;
  onPick: (box: Box | null) => void;
  onArea: (area: Area) => void;
}

const CLICK_SLACK = 3;
/** Tracks are fetched in pages of this many pixels, so that scrolling seldom has to wait. */
const PAGE = 400;

export function TrackCanvas({ target, camera, picked, area, onPick, onArea }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const drag = useRef<{ x: number; y: number; time: number; pans: boolean; moved: boolean }>(undefined);
  const { width, height } = useSize(frame);
  const [scroll, setScroll] = useState(0);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [draft, setDraft] = useState<Area | null>(null);
  const [hover, setHover] = useState<{ title: string; note: string; x: number; y: number }>();
  const { layout, range } = camera;
  const bands = useMemo(() => stackBands(layout.tracks, folded), [layout, folded]);
  const gutter = width < 800 ? 140 : 200;
  const plot = width - gutter;
  const page = Math.floor(scroll / PAGE) * PAGE;
  const tracks = tracksOf(bandsWithin(bands, page - PAGE / 2, page + height + 1.5 * PAGE));
  const { data: viewport, error } = useProfile(
    "profile.viewport",
    target,
    plot > 0 ? { ...fetchWindow(range, plot), tracks, query: timelineQuery.value } : null,
  );

  const look = { palette: themeColors.value, dark: dark.value };
  useLayoutEffect(() => {
    if (!canvas.current || plot <= 0) return;
    const scene = { width, height, gutter, scroll, range, layout, bands, viewport, picked, area: draft ?? area };
    draw(prepareCanvas(canvas.current, { width, height }), { ...scene, ...look });
  });

  useLayoutEffect(() => {
    const band = picked && bands.find(({ track }) => track === picked.track);
    const top = band ? rowTop(band, picked.row) : scroll;
    if (top < scroll || top + ROW > scroll + height - RULER) frame.current?.scrollTo(0, top - height / 3);
  }, [picked, height]);

  const locate = (event: MouseEvent) => {
    const bounds = (canvas.current as HTMLCanvasElement).getBoundingClientRect();
    const [x, top] = [event.clientX - bounds.left, event.clientY - bounds.top];
    camera.anchor = Math.min(Math.max((x - gutter) / plot, 0), 1);
    const y = top < RULER ? -1 : top - RULER + scroll;
    const time = range.start + camera.anchor * (range.end - range.start);
    const band = bandsWithin(bands, y, y).at(0);
    const slack = (CLICK_SLACK * (range.end - range.start)) / plot;
    const row = band ? Math.floor((y - rowTop(band, 0)) / ROW) : 0;
    const inPlot = x >= gutter;
    const box =
      viewport && inPlot && band && band.track !== null && row < band.rows
        ? boxAt(viewport, band.track, row, time, slack)
        : null;
    const step = y < 0 && inPlot ? layout.steps.find(({ start, end }) => start <= time && time < end) : undefined;
    return { x, y, time, band, box, step, inPlot };
  };

  const areaTo = (y: number, time: number): Area => {
    const from = drag.current ?? { y, time };
    const covered = from.y < 0 ? bands : bandsWithin(bands, Math.min(from.y, y), Math.max(from.y, y));
    const [start, end] = [Math.floor(Math.min(from.time, time)), Math.floor(Math.max(from.time, time)) + 1];
    return { start, end, tracks: tracksOf(covered) };
  };

  const press = (event: PointerEvent) => {
    if (event.button > 1) return;
    const { x, y, time, inPlot } = locate(event);
    const pans = !inPlot || event.shiftKey || event.button === 1 || event.pointerType === "touch";
    drag.current = { x, y, time, pans, moved: false };
    canvas.current?.setPointerCapture(event.pointerId);
  };

  const move = (event: PointerEvent) => {
    const { x, y, time, box, step, band, inPlot } = locate(event);
    const dragging = drag.current;
    if (dragging && (dragging.moved || Math.abs(x - dragging.x) > CLICK_SLACK)) {
      dragging.moved = true;
      setHover(undefined);
      if (dragging.pans) camera.pan((dragging.x - x) / plot);
      else setDraft(areaTo(y, time));
      dragging.x = x;
      return;
    }
    const at = { x: event.clientX, y: event.clientY };
    if (box && box.count > 1) {
      setHover({ title: plural(box.count, "event"), note: `from ${box.name} on; click to zoom in`, ...at });
    } else if (box ?? step) {
      const { name, start, end } = (box ?? step) as Box;
      setHover({ title: box ? name : `Step ${name}`, note: formatNs(end - start), ...at });
    } else if (!inPlot && band && band.track !== null) {
      setHover({ title: band.title, note: plural(layout.tracks[band.track].events, "event"), ...at });
    } else setHover(undefined);
  };

  const release = (event: PointerEvent) => {
    const { y, time, band, box, step, inPlot } = locate(event);
    const dragging = drag.current;
    if (!dragging) return;
    if (dragging.moved) {
      if (!dragging.pans) onArea(areaTo(y, time));
    } else if (step) {
      camera.fit(step);
      onArea({ start: step.start, end: step.end, tracks: tracksOf(bands) });
    } else if (band && (!inPlot || band.track === null)) {
      const next = new Set(folded);
      if (!next.delete(band.key)) next.add(band.key);
      setFolded(next);
    } else if (box && box.count > 1 && box.end > box.start) camera.fit(box, 2);
    else onPick(box);
    drag.current = undefined;
    setDraft(null);
  };

  const turn = (event: WheelEvent) => {
    if (!locate(event).inPlot) return;
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32;
    if (event.shiftKey) frame.current?.scrollBy(0, (event.deltaY || event.deltaX) * pixels);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) camera.pan((event.deltaX * pixels) / plot);
    // A touchpad's pinch arrives as small turns with Ctrl held.
    else camera.zoom(2 ** ((event.deltaY * pixels) / (event.ctrlKey ? 80 : 240)));
    setHover(undefined);
  };

  const last = bands.at(-1);
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      <section
        ref={frame}
        class="profile-tracks"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it
        tabIndex={0}
        aria-label="Timeline. W and S zoom, A and D or the left and right arrows pan, and the search reaches any event."
        aria-busy={!viewport}
        onScroll={(event) => setScroll(event.currentTarget.scrollTop)}
      >
        <div style={{ height: `${Math.max(height, last ? last.top + last.height + RULER : 0)}px` }}>
          <canvas
            ref={canvas}
            style={{ cursor: hover ? "pointer" : undefined }}
            onPointerDown={press}
            onPointerMove={move}
            onPointerUp={release}
            onPointerCancel={() => {
              drag.current = undefined;
              setDraft(null);
            }}
            onPointerLeave={() => setHover(undefined)}
            onWheel={turn}
          />
        </div>
      </section>
      {hover && (
        <Tooltip x={hover.x} y={hover.y}>
          <strong class="profile-name">{hover.title}</strong> <span class="muted">{hover.note}</span>
        </Tooltip>
      )}
    </>
  );
}
