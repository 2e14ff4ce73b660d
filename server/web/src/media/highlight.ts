import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";

const MOST_MARKS = 500;

/** Marks where an element's text holds a search, without changing its nodes. Older browsers show no marks. */
export function useHighlight(ref: RefObject<HTMLElement | null>, selector: string, search: string): void {
  useEffect(() => {
    if (!search || !ref.current || !CSS.highlights) return;
    const pattern = new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    const marks: StaticRange[] = [];
    for (const element of ref.current.querySelectorAll(selector)) {
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      for (let node = texts.nextNode(); node; node = texts.nextNode()) {
        for (const { index, 0: found } of (node as Text).data.matchAll(pattern)) {
          if (marks.length >= MOST_MARKS) break;
          marks.push(
            new StaticRange({
              startContainer: node,
              startOffset: index,
              endContainer: node,
              endOffset: index + found.length,
            }),
          );
        }
      }
    }
    const highlight = CSS.highlights.get("media-match") ?? new Highlight();
    CSS.highlights.set("media-match", highlight);
    for (const mark of marks) highlight.add(mark);
    return () => {
      for (const mark of marks) highlight.delete(mark);
    };
  });
}
