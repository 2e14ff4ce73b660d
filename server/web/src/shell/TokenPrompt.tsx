import { KeyRound } from "lucide";
import { useState } from "preact/hooks";
import { Button } from "../components/controls";
import { EmptyState, Loading, Notice } from "../components/layout";
import { arrival, offerToken, signedOut, tokenIn } from "../core/auth";
import { ConnectionLost } from "../core/rpc";

export function TokenPrompt() {
  const [text, setText] = useState("");
  const [error, setError] = useState("");
  if (arrival.value === "checking") return <Loading />;
  if (signedOut.value) {
    return (
      <EmptyState icon={KeyRound} title="You are signed out">
        <Button primary onClick={() => location.reload()}>
          Sign in again
        </Button>
      </EmptyState>
    );
  }
  const submit = async (event: Event) => {
    event.preventDefault();
    try {
      if (!(await offerToken(tokenIn(text)))) setError("That is not this server's token. Each start makes a new one.");
    } catch {
      setError(new ConnectionLost().message);
    }
  };
  return (
    <EmptyState icon={KeyRound} title="This server needs its token">
      <p>
        {arrival.value === "token refused" && "That link is from an earlier start, or for another board. "}
        {arrival.value === "ticket spent" ? "Run the cell again, or run " : "Run "}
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
