import { useState } from "preact/hooks";
import { plural } from "../../core/format";
import { dark } from "../../core/theme";
import type { ProfileFrame } from "../../core/wire";
import { nameColor, SPAN_TEXT } from "../colors";
import { formatNs, formatPercent, share } from "../units";

interface BranchProps {
  frame: ProfileFrame;
  /** Its share of its parent's width, in percent. */
  width: number;
  /** The frames that lead from this one down to the one in focus. */
  toFocus: ProfileFrame[];
  whole: number;
  onFocus: (path: ProfileFrame[]) => void;
}

function Branch({ frame, width, toFocus: [next, ...rest], whole, onFocus }: BranchProps) {
  const time = `${formatNs(frame.total)}, ${formatPercent(share(frame.total, whole))}`;
  return (
    <div class="profile-flame-branch" style={{ width: `${width}%` }}>
      <button
        type="button"
        style={{ background: nameColor(frame.name, dark.value), color: SPAN_TEXT }}
        title={`${frame.name}\n${time}, ${plural(frame.count, "event")}`}
        onClick={() => onFocus([])}
      >
        {frame.name} ({time})
      </button>
      <div>
        {(next ? [next] : frame.children).map((child) => (
          <Branch
            key={child.name}
            frame={child}
            width={next ? 100 : share(child.total, frame.total)}
            toFocus={rest}
            whole={whole}
            onFocus={(path) => onFocus([child, ...path])}
          />
        ))}
      </div>
    </div>
  );
}

/** Callers above their callees, as wide as their time. Clicking a frame gives it the full width. */
export function FlameGraph({ root }: { root: ProfileFrame }) {
  const [focus, setFocus] = useState({ root, path: [] as ProfileFrame[] });
  return (
    <div class="profile-flame">
      <Branch
        frame={root}
        width={100}
        toFocus={focus.root === root ? focus.path : []}
        whole={root.total}
        onFocus={(path) => setFocus({ root, path })}
      />
    </div>
  );
}
