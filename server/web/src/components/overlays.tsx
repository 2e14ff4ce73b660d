import { signal } from "@preact/signals";
import { type IconNode, X } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../core/rpc";
import { Button } from "./controls";
import { Icon } from "./Icon";

const MARGIN = 6;

function place(element: HTMLElement, left: number, top: number): void {
  element.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - element.offsetWidth - MARGIN))}px`;
  element.style.top = `${Math.max(MARGIN, Math.min(top, innerHeight - element.offsetHeight - MARGIN))}px`;
}

/** Floats beside a point given in client coordinates, above everything, and stays in the window. */
export function Tooltip({ x, y, children }: { x: number; y: number; children: ComponentChildren }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => ref.current?.showPopover(), []);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const fitsRight = x + 16 + element.offsetWidth < innerWidth;
    const fitsBelow = y + 16 + element.offsetHeight < innerHeight;
    place(
      element,
      fitsRight ? x + 16 : x - 16 - element.offsetWidth,
      fitsBelow ? y + 16 : y - 16 - element.offsetHeight,
    );
  });
  return (
    <div ref={ref} class="floating tooltip" role="tooltip" popover="manual">
      {children}
    </div>
  );
}

interface PopoverProps {
  title: string;
  icon?: IconNode;
  /** The button's text; without it the button shows only its icon. */
  text?: ComponentChildren;
  pressed?: boolean;
  children: ComponentChildren;
}

/** A button that opens a panel. Escape, a click outside, or a MenuItem closes it. */
export function Popover({ title, icon, text, pressed, children }: PopoverProps) {
  const [open, setOpen] = useState(false);
  const anchor = useRef<HTMLSpanElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [button, element] = [anchor.current, panel.current];
    if (!open || !button || !element) return;
    element.showPopover();
    const resizing = new ResizeObserver(() => {
      const box = button.getBoundingClientRect();
      place(element, box.left > innerWidth / 2 ? box.right - element.offsetWidth : box.left, box.bottom + 4);
    });
    resizing.observe(element);
    const dismiss = (event: Event) => {
      const escaped = event instanceof KeyboardEvent && event.key === "Escape";
      if (escaped) {
        event.preventDefault();
        button.querySelector("button")?.focus();
      }
      if (escaped || (event.type !== "keydown" && !button.contains(event.target as Node))) setOpen(false);
    };
    const listening = new AbortController();
    for (const type of ["pointerdown", "keydown", "focusin"]) document.addEventListener(type, dismiss, listening);
    const done = () => {
      button.querySelector("button")?.focus({ preventScroll: true });
      setOpen(false);
    };
    element.addEventListener("menu-done", done, listening);
    return () => {
      resizing.disconnect();
      listening.abort();
    };
  }, [open]);
  return (
    <span ref={anchor} class={open ? "popover-anchor open" : "popover-anchor"}>
      <Button icon={icon} title={title} pressed={open || pressed} onClick={() => setOpen(!open)}>
        {text}
      </Button>
      {open && (
        <div ref={panel} class="floating popover" role="dialog" aria-label={title} popover="manual">
          {children}
        </div>
      )}
    </span>
  );
}

export function MenuItem(props: { icon?: IconNode; onClick: () => unknown; children: ComponentChildren }) {
  return (
    <button
      type="button"
      class="menu-item"
      onClick={(event) => {
        event.currentTarget.dispatchEvent(new Event("menu-done", { bubbles: true }));
        attempt(props.onClick);
      }}
    >
      {props.icon && <Icon icon={props.icon} />}
      <span class="ellipsis">{props.children}</span>
    </button>
  );
}

interface DialogProps {
  title: string;
  /** "full" takes nearly the whole window. */
  size?: "small" | "large" | "full";
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, size = "small", onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    (dialog?.querySelector<HTMLElement>(".dialog-body [data-autofocus]") ?? dialog)?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      class={`dialog ${size}`}
      aria-label={title}
      tabIndex={-1}
      onCancel={(event) => event.target === ref.current && onClose()}
      onPointerDown={(event) => event.target === ref.current && onClose()}
    >
      <div class="dialog-head">
        <h2 class="ellipsis grow">{title}</h2>
        <Button icon={X} title="Close" onClick={onClose} />
      </div>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}

const message = signal<{ text: string; failed: boolean } | null>(null);
let timer: number | undefined;

/** Shows a short message at the bottom of the page. */
export function toast(text: string, failed = false): void {
  message.value = { text, failed };
  clearTimeout(timer);
  timer = window.setTimeout(
    () => {
      message.value = null;
    },
    failed ? 8000 : 2500,
  );
}

/** Runs an action of the user's, and shows its error if it has one. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast(messageOf(error), true);
  }
}

export function Toast() {
  const ref = useRef<HTMLDivElement>(null);
  const shown = message.value;
  useLayoutEffect(() => {
    ref.current?.togglePopover(false);
    if (shown) ref.current?.showPopover();
  }, [shown]);
  return (
    <div ref={ref} class={shown?.failed ? "floating toast bad" : "floating toast"} role="status" popover="manual">
      {shown?.text}
    </div>
  );
}
