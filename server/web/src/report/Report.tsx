// The page's offer of a report, and what a report says of itself.
import { signal } from "@preact/signals";
import { FileOutput, X } from "lucide";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../components/controls";
import { Notice } from "../components/layout";
import { Dialog, MenuItem, toast } from "../components/overlays";
import { board } from "../core/board";
import { downloadFile } from "../core/download";
import { formatTime } from "../core/format";
import { connection } from "../core/rpc";
import { currentView } from "../core/view";

/** What was reduced or left out for the file's size; null outside a report. */
export const reportNotes = signal<string[] | null>(null);

interface OfferProps {
  /** All that the report may hold; by default, anything. */
  only?: () => { runs: string[]; tags: string[] };
  children: ComponentChildren;
}

export function ReportOffer({ only, children }: OfferProps) {
  if (connection.value === "offline" || !board.value?.runCount) return null;
  const save = async () => {
    toast("Making the report");
    await downloadFile("report.download", { view: currentView(), ...only?.() });
  };
  return (
    <MenuItem icon={FileOutput} onClick={save}>
      {children}
    </MenuItem>
  );
}

const LIMITS = [
  "A run's unsmoothed points are as they were logged, and its last, lowest and highest values are exact.",
  "Of images, a report holds a few steps of the pinned cards. It has no histograms, audio, text, PR curves, meshes, graphs, embeddings or profiles, and no job output.",
  "New expressions, data downloads, saving views and drawing attempts apart need a running tbgo. Joining runs does not change the table of hyperparameters.",
];

export function ReportNotice() {
  const [state, setState] = useState<"brief" | "details" | "hidden">("brief");
  if (!reportNotes.value || state === "hidden") return null;
  const notes = reportNotes.value.length ? reportNotes.value : ["Its curves have every point."];
  return (
    <Notice>
      <div class="row report-notice">
        <p class="grow">
          <strong>Report of {formatTime(board.value?.now ?? 0)}.</strong> {notes.join(" ")}
        </p>
        <Button onClick={() => setState("details")}>Limits</Button>
        <Button icon={X} title="Hide this notice" onClick={() => setState("hidden")} />
      </div>
      {state === "details" && (
        <Dialog title="What this report holds" onClose={() => setState("brief")}>
          <div class="stack">
            {[...notes, ...LIMITS].map((text) => (
              <p key={text}>{text}</p>
            ))}
          </div>
        </Dialog>
      )}
    </Notice>
  );
}
