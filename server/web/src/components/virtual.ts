import {
  elementScroll,
  observeElementOffset,
  observeElementRect,
  Virtualizer,
  type VirtualizerOptions,
} from "@tanstack/virtual-core";
import type { RefObject } from "preact";
import { useLayoutEffect, useReducer, useState } from "preact/hooks";

type Options = Pick<VirtualizerOptions<HTMLElement, HTMLElement>, "count" | "estimateSize"> &
  Partial<VirtualizerOptions<HTMLElement, HTMLElement>>;

/** TanStack's virtualizer over a scrolling element; the component renders again as it scrolls. */
export function useVirtual(ref: RefObject<HTMLElement | null>, options: Options) {
  const [, rerender] = useReducer((count: number, _: undefined) => count + 1, 0);
  const complete: VirtualizerOptions<HTMLElement, HTMLElement> = {
    getScrollElement: () => ref.current,
    observeElementRect,
    observeElementOffset,
    scrollToFn: elementScroll,
    overscan: 6,
    onChange: () => rerender(undefined),
    ...options,
  };
  const [virtualizer] = useState(() => new Virtualizer(complete));
  virtualizer.setOptions(complete);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}
