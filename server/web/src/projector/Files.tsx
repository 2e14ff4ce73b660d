// Bookmarks, and files that come from or go to the user's own computer.

import { Bookmark as BookmarkIcon, Download, FolderOpen, Trash2, Upload } from "lucide";
import { useState } from "preact/hooks";
import { Button, TextField } from "../components/controls";
import { Notice } from "../components/layout";
import { attempt, Dialog, MenuItem, Popover } from "../components/overlays";
import { download } from "../core/download";
import { useQuery } from "../core/query";
import { call, messageOf } from "../core/rpc";
import { pickFile, upload } from "../core/upload";
import type { LoadedEmbedding } from "../core/wire";
import { type Bookmark, capture, parseBookmarks, restore } from "./bookmarks";
import { openedFiles, switchEmbedding } from "./settings";
import { addBookmarks, forget, ownBookmarks } from "./stored";
import type { Cloud, EmbeddingRef } from "./types";

interface BookmarksProps {
  embedding: EmbeddingRef;
  dataset: LoadedEmbedding;
  cloud?: Cloud;
}

function BookmarkList({ embedding, dataset, cloud }: BookmarksProps) {
  const logged = useQuery("projector.bookmarks", "opened" in embedding ? null : embedding, {
    refreshOn: () => 0,
  });
  const own = ownBookmarks(dataset);
  let [fromLogs, problem] = [[] as Bookmark[], logged.error];
  try {
    if (logged.data) fromLogs = parseBookmarks(logged.data);
  } catch (error) {
    problem = messageOf(error);
  }
  const all = [...fromLogs, ...own.map(([, bookmark]) => bookmark)];
  const add = (added: Bookmark[]) => addBookmarks(dataset, added);
  return (
    <div class="projector-bookmarks">
      {problem && <Notice tone="bad">{problem}</Notice>}
      <TextField
        bare
        label="Bookmark name"
        value=""
        placeholder="Name this view, then Enter"
        onChange={(name) => name && add([capture(name, dataset, cloud)])}
      />
      {fromLogs.map((bookmark, index) => (
        <MenuItem key={index} icon={BookmarkIcon} onClick={() => restore(bookmark, dataset)}>
          {String(bookmark.label || `View ${index + 1}`)}
        </MenuItem>
      ))}
      {own.map(([name, bookmark]) => (
        <div key={name} class="row">
          <MenuItem icon={BookmarkIcon} onClick={() => restore(bookmark, dataset)}>
            {name}
          </MenuItem>
          <Button icon={Trash2} title={`Delete ${name}`} onClick={() => forget(dataset, "bookmark", name)} />
        </div>
      ))}
      <div class="row">
        <Button icon={Upload} onClick={() => attempt(async () => add(parseBookmarks(await (await pickFile()).text())))}>
          Load
        </Button>
        <Button
          icon={Download}
          disabled={!all.length}
          onClick={() => download("bookmarks.json", JSON.stringify(all), "application/json")}
        >
          Save to a file
        </Button>
      </div>
    </div>
  );
}

export function Bookmarks(props: BookmarksProps) {
  return (
    <Popover icon={BookmarkIcon} title="Bookmarks">
      <BookmarkList {...props} />
    </Popover>
  );
}

function FilesDialog({ onClose }: { onClose: () => void }) {
  const [status, setStatus] = useState<{ busy?: boolean; error?: string }>({});
  const open = async (form: HTMLFormElement) => {
    const [vectors, labels] = [...form.querySelectorAll("input")].map((input) => input.files?.[0]);
    if (!vectors) return;
    setStatus({ busy: true });
    const files = {
      vectors: await upload("projector.upload", vectors),
      labels: labels && (await upload("projector.upload", labels)),
    };
    const key = await call("projector.openFiles", files);
    switchEmbedding(() => (openedFiles.value = { key, name: vectors.name }));
    onClose();
  };
  return (
    <Dialog title="Open vectors" onClose={onClose}>
      <form
        class="stack projector-files"
        onSubmit={(event) => {
          event.preventDefault();
          open(event.currentTarget).catch((error) => setStatus({ error: messageOf(error) }));
        }}
      >
        <label class="stack">
          Vectors: a TSV or CSV file with one point a line
          <input type="file" name="vectors" required />
        </label>
        <label class="stack">
          Labels, if any: one line a point, under a header if there are several columns
          <input type="file" name="labels" />
        </label>
        {status.error && <Notice tone="bad">{status.error}</Notice>}
        <div class="row">
          <span class="muted grow">The server keeps them in memory only.</span>
          <Button submit primary disabled={status.busy}>
            {status.busy ? "Opening…" : "Open"}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

export function OpenFiles() {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button icon={FolderOpen} title="Open vectors from a file" onClick={() => setAsking(true)} />
      {asking && <FilesDialog onClose={() => setAsking(false)} />}
    </>
  );
}
