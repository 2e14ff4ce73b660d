import { execFileSync } from "node:child_process";

export default function buildBinary() {
  execFileSync("go", ["build", "-o", "build/tbgo", "./cmd/tbgo"], { stdio: "inherit" });
}
