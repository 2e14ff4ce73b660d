import { signal } from "@preact/signals";
import { ArrowLeft, ArrowRight, Ellipsis, Info, Maximize2, MoveHorizontal, MoveVertical, Pin, Undo2 } from "lucide";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Button } from "../components/controls";
import { Card } from "../components/layout";
import { MenuItem, Popover } from "../components/overlays";
import { followDrag } from "../core/gestures";
import { useQuery } from "../core/query";
import { moveCard } from "./cards";
import { GAP, type Slot } from "./gridLayout";
import type { CardProps } from "./kinds";
import { togglePin } from "./pins";
import { optionsOf, pins, setOptions } from "./settings";

export const expandedCard = signal<string | null>(null);
export const SlotContext = createContext<{ slot?: Slot; visible: boolean }>({ visible: true });

let lastScroll = Number.NEGATIVE_INFINITY;
addEventListener("scroll", () => (lastScroll = performance.now()), { capture: true, passive: true });
const SCROLL_REST_MS = 60;

/** Whether the card should ask for data: it is in view, and not just flying past. */
export function useCardActive(): boolean {
  const { visible } = useContext(SlotContext);
  const [rested, setRested] = useState(performance.now() - lastScroll > SCROLL_REST_MS);
  useEffect(() => {
    const timer = setTimeout(() => setRested(true), 2 * SCROLL_REST_MS);
    return () => clearTimeout(timer);
  }, []);
  return visible && rested;
}

function Description({ text }: { text: string }) {
  const { data } = useQuery("metrics.markdown", { text }, { refreshOn: () => text });
  return data === undefined ? <p>{text}</p> : <div class="markdown" dangerouslySetInnerHTML={{ __html: data }} />;
}

function ArrangeItems({ slot }: { slot: Slot }) {
  const { id } = slot.card;
  const { span, height } = optionsOf(id);
  return (
    <>
      <MenuItem icon={ArrowLeft} onClick={() => moveCard(slot.section, id, slot.index - 1)}>
        Move earlier
      </MenuItem>
      <MenuItem icon={ArrowRight} onClick={() => moveCard(slot.section, id, slot.index + 1)}>
        Move later
      </MenuItem>
      <MenuItem icon={MoveHorizontal} onClick={() => setOptions(id, { span: slot.span + 1 })}>
        Wider
      </MenuItem>
      <MenuItem icon={MoveVertical} onClick={() => setOptions(id, { height: slot.height + 120 })}>
        Taller
      </MenuItem>
      {(span || height) && (
        <MenuItem icon={Undo2} onClick={() => setOptions(id, { span: undefined, height: undefined })}>
          Usual size
        </MenuItem>
      )}
    </>
  );
}

function ResizeHandle({ slot }: { slot: Slot }) {
  const start = (down: PointerEvent) => {
    down.preventDefault();
    const pitch = (slot.width + GAP) / slot.span;
    followDrag(down, (_dx, _dy, move) => {
      const span = Math.max(1, Math.min(slot.columns, slot.span + Math.round((move.clientX - down.clientX) / pitch)));
      const height = Math.round((slot.height + move.clientY - down.clientY) / 10) * 10;
      setOptions(slot.card.id, { height: Math.max(height, 140), span: span > 1 ? span : undefined });
    });
  };
  return <span class="card-resize" title="Drag to resize" onPointerDown={start} />;
}

let dragged: Slot | undefined;

interface FrameProps extends CardProps {
  detail?: ComponentChildren;
  /** Buttons before the frame's own. */
  actions?: ComponentChildren;
  /** The top of the card's menu. */
  menu?: ComponentChildren;
  children: ComponentChildren;
}

/** What every card of the workspace has: its title, pin, full size, menu, and moving and resizing. */
export function CardFrame({ card, expanded, detail, actions, menu, children }: FrameProps) {
  const { slot } = useContext(SlotContext);
  const pinned = pins.value.includes(card.id);
  const { description, displayName } = card.info ?? {};
  const title = (
    // biome-ignore lint/a11y/noStaticElementInteractions: the menu moves cards by keyboard
    <span
      draggable={Boolean(slot)}
      title={card.title}
      onDragStart={() => (dragged = slot)}
      onDragEnd={() => (dragged = undefined)}
    >
      {card.title}
    </span>
  );
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the menu moves cards by keyboard
    <div
      class={expanded ? "card-frame expanded" : "card-frame"}
      onDragOver={(event) => slot && dragged?.section === slot.section && event.preventDefault()}
      onDrop={(event) => {
        event.preventDefault();
        if (slot && dragged) moveCard(slot.section, dragged.card.id, slot.index);
      }}
    >
      <Card
        title={title}
        detail={
          <>
            {(description || displayName) && (
              <Popover title="Description" icon={Info}>
                {displayName && <h4>{displayName}</h4>}
                {description && <Description text={description} />}
              </Popover>
            )}
            {detail}
          </>
        }
        actions={
          <>
            {actions}
            <Button icon={Pin} title={pinned ? "Unpin" : "Pin"} pressed={pinned} onClick={() => togglePin(card.id)} />
            {!expanded && <Button icon={Maximize2} title="Full size" onClick={() => (expandedCard.value = card.id)} />}
            {(menu || slot) && (
              <Popover title="Card menu" icon={Ellipsis}>
                {menu}
                {menu && slot && <hr />}
                {slot && <ArrangeItems slot={slot} />}
              </Popover>
            )}
          </>
        }
      >
        {children}
      </Card>
      {slot && <ResizeHandle slot={slot} />}
    </div>
  );
}
