import { KeyRound } from "lucide";
import { TextField } from "../components/controls";
import { EmptyState } from "../components/layout";
import { token } from "../core/auth";
import { storage } from "../core/storage";

export function TokenPrompt() {
  const accept = (text: string) => {
    storage.set("token", text.trim());
    token.value = text.trim();
  };
  return (
    <EmptyState icon={KeyRound} title="This server needs its token">
      <p>
        <code>tbgo list</code> prints it.
      </p>
      <TextField label="Token" value="" width={300} onChange={accept} />
    </EmptyState>
  );
}
