import { Copy, Share2 } from "lucide";
import { useState } from "preact/hooks";
import { Button, Checkbox } from "../components/controls";
import { Loading, Notice } from "../components/layout";
import { Dialog, toast } from "../components/overlays";
import { board, readOnly } from "../core/board";
import { copyText } from "../core/download";
import { useQuery } from "../core/query";
import type { Result } from "../core/rpc";
import { currentView, formatFragment, toggled } from "../core/view";
import { ReportOffer } from "../report/Report";
import { invitationCode } from "./Invitation";

function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <div class="row">
      <input class="input grow share-text" aria-label={label} readOnly value={text} />
      <Button icon={Copy} title={`Copy: ${label}`} onClick={() => copyText(text).then(() => toast("Copied"))} />
    </div>
  );
}

function Permissions({ offer, reader }: { offer: Result<"share.offer">; reader: string }) {
  const who = reader || "Other accounts";
  if (!offer.obstacles.length) return offer.checked ? <p>{who} can read these logs.</p> : null;
  return (
    <>
      {offer.obstacles.map(({ path, command }) => (
        <div key={path} class="stack">
          <Notice tone="warn">
            {who} cannot get past <code>{path}</code>. Its owner can change that with this command:
          </Notice>
          <Copyable label={`Command for ${path}`} text={command} />
        </div>
      ))}
      {!reader && <p class="muted">That lets in every account. Name your colleague to let in only them.</p>}
    </>
  );
}

function ShareDialog() {
  const [reader, setReader] = useState("");
  const [without, setWithout] = useState<string[]>([]);
  const params = { view: currentView(), reader, without };
  const { data: offer, error, loading } = useQuery("share.offer", params, { refreshOn: () => 0, pollMs: 5000 });
  if (error) return <Notice tone="bad">{error}</Notice>;
  if (!offer) return <Loading />;
  const readOnlyLink = `${location.href.split("#")[0]}${formatFragment(currentView())}&token=${offer.readOnlyToken}`;
  return (
    <div class="stack">
      {offer.readOnlyToken && (
        <>
          <h4>Let someone look at this server</h4>
          <p>
            Whoever has this link and can reach the server sees this board until it stops, without job output or
            credentials.
          </p>
          <Copyable label="Read-only link" text={readOnlyLink} />
        </>
      )}
      <h4>Open it in a colleague's own tbgo</h4>
      {offer.link && <p>This link opens the same folders, view, names and notes. It stays live after your job ends.</p>}
      {offer.link ? (
        <Copyable label="Link for a colleague" text={new URL(offer.link, location.href).href} />
      ) : (
        <Copyable label="Command for a colleague" text={offer.command} />
      )}
      {offer.folders.length > 1 &&
        offer.folders.map((path) => (
          <Checkbox
            key={path}
            label={path}
            checked={!without.includes(path)}
            onChange={() => setWithout(toggled(without, path))}
          />
        ))}
      <input
        class="input"
        aria-label="Colleague's account"
        placeholder="Your colleague's account, to check that they may read the logs"
        spellcheck={false}
        onChange={(event) => setReader(event.currentTarget.value.trim())}
      />
      {offer.notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      {!loading && <Permissions offer={offer} reader={reader} />}
      <h4>Send a file</h4>
      <ReportOffer>Download a report that opens anywhere</ReportOffer>
    </div>
  );
}

export function ShareButton() {
  const [open, setOpen] = useState(false);
  if (readOnly.value || invitationCode || !board.value?.tabs.length) return null;
  return (
    <span class="share-button">
      <Button icon={Share2} title="Share with a colleague" onClick={() => setOpen(true)}>
        <span class="links-label">Share</span>
      </Button>
      {open && (
        <Dialog title="Share" onClose={() => setOpen(false)}>
          <ShareDialog />
        </Dialog>
      )}
    </span>
  );
}
