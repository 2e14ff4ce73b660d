import { KeyRound } from "lucide";
import { useState } from "preact/hooks";
import { Button } from "../components/controls";
import { EmptyState, Loading, Notice } from "../components/layout";
import { keepToken, ticket, tokenIn } from "../core/auth";
import { ConnectionLost } from "../core/rpc";

async function isAccepted(candidate: string): Promise<boolean> {
  if (!/^[ -~]+$/.test(candidate)) return false;
  const response = await fetch("auth/check", { headers: { Authorization: `token ${candidate}` } });
  return response.ok;
}

export function TokenPrompt() {
  const [text, setText] = useState("");
  const [error, setError] = useState("");
  if (ticket.value === "redeeming") return <Loading />;
  const submit = async (event: Event) => {
    event.preventDefault();
    try {
      if (await isAccepted(tokenIn(text))) keepToken(tokenIn(text));
      else setError("That is not this server's token. Each start makes a new one.");
    } catch {
      setError(new ConnectionLost().message);
    }
  };
  return (
    <EmptyState icon={KeyRound} title="This server needs its token">
      <p>
        {ticket.value === "spent" ? "Run the cell again, or run " : "Run "}
        <code>tbgo list</code> in a terminal, and paste the link that it prints.
      </p>
      <form class="token-form" onSubmit={submit}>
        <input
          class="input"
          type="password"
          aria-label="Token"
          placeholder="Link or token"
          autocomplete="off"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Button primary submit disabled={!text.trim()}>
          Unlock
        </Button>
      </form>
      {error && <Notice tone="bad">{error}</Notice>}
    </EmptyState>
  );
}
