import { acceptState } from "../core/board";
import { connection, setTransport } from "../core/rpc";
import { currentView, replaceView } from "../core/view";
import type { ReportContents, WorkspaceBoardState } from "../core/wire";
import { reportNotes } from "./Report";
import { reportTransport } from "./transport";

function unpack(id: string): Response {
  const element = document.getElementById(id);
  const binary = atob(element?.textContent ?? "");
  element?.remove();
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

/** Serves the page from the data in its own file. */
export async function openReport(): Promise<void> {
  const contents = (await unpack("report-contents").json()) as ReportContents;
  const planes = new Uint8Array(await unpack("report-points").arrayBuffer());
  setTransport(reportTransport(contents, planes));
  connection.value = "offline";
  reportNotes.value = contents.notes;
  // An address with a view in it is a reload, or a reader's own link.
  if (!Object.keys(currentView()).length) replaceView(contents.view);
  acceptState(contents.answers["board.state"] as WorkspaceBoardState, true);
}
