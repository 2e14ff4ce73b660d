import { useState } from "preact/hooks";
import { Checkbox, SearchBox } from "../components/controls";
import { formatCount, matcher } from "../core/format";
import { toggled } from "../core/view";

const MAX_LISTED = 100;

interface PickerProps {
  label: string;
  choices: readonly string[];
  chosen: readonly string[];
  onChange(chosen: string[]): void;
}

/** Ticks names from a list of any length. */
export function TagPicker({ label, choices, chosen, onChange }: PickerProps) {
  const [search, setSearch] = useState("");
  const [first] = useState(chosen);
  const found = [...new Set([...first, ...choices])].filter(matcher(search));
  return (
    <div class="tag-picker">
      <SearchBox label={label} value={search} onChange={setSearch} />
      <div>
        {found.slice(0, MAX_LISTED).map((name) => (
          <Checkbox
            key={name}
            label={name}
            checked={chosen.includes(name)}
            onChange={() => onChange(toggled(chosen, name))}
          />
        ))}
        {found.length > MAX_LISTED && <p class="muted">Search to see {formatCount(found.length - MAX_LISTED)} more.</p>}
        {found.length === 0 && <p class="muted">None.</p>}
      </div>
    </div>
  );
}
