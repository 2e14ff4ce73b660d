import { ARROWS, followDrag } from "../core/gestures";

const KEY_STEP = 20;

interface ResizerProps {
  label: string;
  least: number;
  /** The width, if the user has set one. */
  value?: number;
  /** Undefined, after a double click, asks for the usual width. */
  onChange(width: number | undefined): void;
}

/** The right edge of a positioned parent, which a drag or the arrow keys move. */
export function Resizer({ label, least, value, onChange }: ResizerProps) {
  const widthOf = (edge: HTMLElement) => edge.parentElement?.offsetWidth ?? least;
  const resize = (width: number) => onChange(Math.round(Math.max(width, least)));
  return (
    <hr
      class="resizer"
      aria-label={label}
      aria-orientation="vertical"
      aria-valuemin={least}
      aria-valuemax={4000}
      aria-valuenow={value ?? least}
      tabIndex={0}
      onPointerDown={(down) => {
        const start = widthOf(down.currentTarget) - down.clientX;
        down.preventDefault();
        followDrag(down, (_dx, _dy, { clientX }) => resize(start + clientX));
      }}
      onKeyDown={({ key, currentTarget }) => {
        const step = ARROWS[key]?.[0];
        if (step) resize(widthOf(currentTarget) + step * KEY_STEP);
      }}
      onDblClick={() => onChange(undefined)}
    />
  );
}
