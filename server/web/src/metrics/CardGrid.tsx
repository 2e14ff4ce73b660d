import { signal } from "@preact/signals";
import { ChevronDown, ChevronRight } from "lucide";
import type { ComponentType, RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { CardFrame, expandedCard, SlotContext } from "../cards/CardFrame";
import { cardsById, type Section, sections } from "../cards/cards";
import { GAP, type GridRow, layOut, topsOf } from "../cards/gridLayout";
import type { CardProps, MediaKind } from "../cards/kinds";
import {
  CARD_SIZES,
  cardOptions,
  cardSize,
  flippedSections,
  kindFilter,
  optionsOf,
  tagFilter,
} from "../cards/settings";
import { Icon } from "../components/Icon";
import { Boundary, Card, Loading, Notice } from "../components/layout";
import { Dialog } from "../components/overlays";
import { useVirtual } from "../components/virtual";
import { px, useSize } from "../core/hooks";
import { toggled } from "../core/view";
import { CARD_LOADERS } from "../media/loaders";
import { ScalarCard } from "./ScalarCard";

/** Each kind's component once its code has loaded, or null if that failed. */
const components = signal<Record<string, ComponentType<CardProps> | null>>({ scalars: ScalarCard });

function AnyCard(props: CardProps) {
  const { kind } = props.card;
  const Component = components.value[kind];
  useEffect(() => {
    if (components.peek()[kind]) return;
    CARD_LOADERS[kind as MediaKind]()
      .catch(() => null)
      .then((component) => {
        components.value = { ...components.peek(), [kind]: component };
      });
  }, [kind]);
  if (Component) {
    return (
      <Boundary>
        <Component {...props} />
      </Boundary>
    );
  }
  return (
    <CardFrame {...props}>
      {Component === null ? <Notice tone="bad">This card did not load. Reload the page.</Notice> : <Loading />}
    </CardFrame>
  );
}

function SectionHeader({ section, top }: { section: Section; top: number }) {
  return (
    <h2 class="grid-section" style={px({ top })}>
      <button
        type="button"
        aria-expanded={section.open}
        onClick={() => (flippedSections.value = toggled(flippedSections.value, section.id))}
      >
        <Icon icon={section.open ? ChevronDown : ChevronRight} />
        <span class="ellipsis">{section.title}</span>
        <span class="muted">{section.cards.length}</span>
      </button>
    </h2>
  );
}

const LANDING_MS = 80;

/** True while scrolling skips whole screens, as when the scroll bar is dragged. */
function useFlying(offset: number, screen: number): boolean {
  const [, rerender] = useState(0);
  const last = useRef({ offset, flying: false }).current;
  if (offset !== last.offset) Object.assign(last, { offset, flying: Math.abs(offset - last.offset) > screen });
  useEffect(() => {
    if (!last.flying) return;
    const timer = setTimeout(() => {
      last.flying = false;
      rerender((count) => count + 1);
    }, LANDING_MS);
    return () => clearTimeout(timer);
  }, [last, offset]);
  return last.flying;
}

/** When cards come or go above the first one in view, scrolls so that it stays where it is. */
function useScrollAnchor(ref: RefObject<HTMLElement | null>, rows: readonly GridRow[]): void {
  const previous = useRef(rows);
  const offset = ref.current?.scrollTop ?? 0; // before the new rows can shorten the content
  useLayoutEffect(() => {
    const [before, after] = [topsOf(previous.current), topsOf(rows)];
    previous.current = rows;
    const [id, top] = [...before].find(([id, top]) => top >= offset && after.has(id)) ?? [];
    const shift = id === undefined ? 0 : Number(after.get(id)) - Number(top);
    if (offset > 0 && shift) ref.current?.scrollTo(0, offset + shift);
  }, [rows]);
}

/** Only the cards in view exist, so only they ask for data. */
export function CardGrid() {
  const ref = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(ref);
  const [all, size, options] = [sections.value, cardSize.value, cardOptions.value];
  const rows = useMemo(
    () => (width ? layOut(all, { width, height: height - GAP, card: CARD_SIZES[size] }, optionsOf) : []),
    [all, width, height, size, options],
  );
  const virtual = useVirtual(ref, {
    count: rows.length,
    estimateSize: (index) => rows[index].height,
    overscan: 1,
    paddingStart: rows[0]?.header ? 4 : GAP,
  });
  useLayoutEffect(() => virtual.measure(), [virtual, rows]);
  useScrollAnchor(ref, rows);
  useLayoutEffect(() => void ref.current?.scrollTo(0, 0), [tagFilter.value, kindFilter.value]);
  const [viewTop, expanded] = [virtual.scrollOffset ?? 0, cardsById.value.get(expandedCard.value ?? "")];
  const flying = useFlying(viewTop, height);
  return (
    <div ref={ref} class="grid">
      <div style={px({ height: virtual.getTotalSize() })}>
        {virtual.getVirtualItems().flatMap(({ index, start, end }) => {
          const { header, slots } = rows[index];
          if (header) return <SectionHeader key={header.id} section={header} top={start} />;
          const visible = !expanded && end > viewTop && start < viewTop + height;
          return slots.map((slot) => (
            <div
              key={`${slot.section} ${slot.card.id}`}
              class="grid-slot"
              data-card={slot.card.id}
              style={px({ top: start, left: slot.left, width: slot.width, height: slot.height })}
            >
              {flying ? (
                <div class="card-frame">
                  <Card title={slot.card.title} />
                </div>
              ) : (
                <SlotContext.Provider value={{ slot, visible }}>
                  <AnyCard card={slot.card} />
                </SlotContext.Provider>
              )}
            </div>
          ));
        })}
      </div>
      {expanded && (
        <Dialog title={expanded.title} size="full" onClose={() => (expandedCard.value = null)}>
          <AnyCard card={expanded} expanded />
        </Dialog>
      )}
    </div>
  );
}
