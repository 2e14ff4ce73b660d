// What a colleague sees on opening a shared link. Nothing is read from the folders before they agree.
import { Folder, FolderX, Users } from "lucide";
import { useState } from "preact/hooks";
import { Button } from "../components/controls";
import { Icon } from "../components/Icon";
import { EmptyState, Loading, Notice } from "../components/layout";
import { attempt } from "../components/overlays";
import { useQuery } from "../core/query";
import { call } from "../core/rpc";
import { formatFragment } from "../core/view";

export const invitationCode = new URLSearchParams(location.search).get("share");

export function Invitation({ code }: { code: string }) {
  const { data: folders, error } = useQuery("share.inspect", { code }, { refreshOn: () => 0, pollMs: 3000 });
  const [opening, setOpening] = useState(false);
  if (error) return <Notice tone="bad">{error}</Notice>;
  if (!folders) return <Loading />;
  const open = async () => {
    setOpening(true);
    const { board, view } = await call("share.accept", { code }).finally(() => setOpening(false));
    location.replace(`?board=${board}${Object.keys(view).length ? formatFragment(view) : ""}`);
  };
  return (
    <EmptyState icon={Users} title="Open these shared logs?">
      <ul class="share-folders">
        {folders.map(({ path, problem }) => (
          <li key={path}>
            <Icon icon={problem ? FolderX : Folder} /> <code>{path}</code>
            {problem && <Notice tone="warn">{problem} Ask the sender to check Share with your account's name.</Notice>}
          </li>
        ))}
      </ul>
      <p>Your own tbgo reads them as you. The sender's names and notes are kept for runs that have none of yours.</p>
      <div class="row">
        <Button primary disabled={opening || folders.every(({ problem }) => problem)} onClick={() => attempt(open)}>
          {opening ? "Reading…" : "Open"}
        </Button>
        <Button onClick={() => location.replace(location.pathname)}>Cancel</Button>
      </div>
    </EmptyState>
  );
}
