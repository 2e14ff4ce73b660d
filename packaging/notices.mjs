// Writes THIRD_PARTY_NOTICES: the licences of everything that is built into the binary.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

function goModules() {
  const format = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{end}}";
  const lines = ["linux", "darwin"].flatMap((GOOS) =>
    execFileSync("go", ["list", "-deps", "-f", format, "./cmd/tbgo"], {
      encoding: "utf8",
      env: { ...process.env, GOOS, GOARCH: "amd64", CGO_ENABLED: "0" },
    }).split("\n"),
  );
  const modules = new Map(lines.filter(Boolean).map((line) => line.split("\t")));
  // Some distributions leave the licence out of GOROOT; golang.org/x has the same one.
  return [...modules, ["The Go standard library", modules.get("golang.org/x/sys")]];
}

function pagePackages() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  return Object.entries(packages)
    .filter(([dir, { dev, devOptional }]) => dir && !dev && !devOptional && existsSync(dir))
    .map(([dir]) => [dir.replace(/.*node_modules\//, ""), dir]);
}

/** Of a choice of licences, the one that tbgo takes. */
const CHOSEN = { "github.com/golang/freetype": ["LICENSE", "licenses/ftl.txt"] };

const usersOf = new Map();
for (const [name, dir] of [...goModules(), ...pagePackages()].sort(([a], [b]) => (a < b ? -1 : 1))) {
  const files =
    CHOSEN[name] ?? readdirSync(dir).filter((file) => /^(licen[cs]e|notice|copying)(?!.*\.go$)/i.test(file));
  if (files.length === 0) throw new Error(`${name} has no licence file in ${dir}`);
  for (const file of files.sort()) {
    const text = readFileSync(join(dir, file), "utf8")
      .replace(/[ \t\r]+$/gm, "")
      .replace(/^\n+|\n+$/g, "");
    usersOf.set(text, [...(usersOf.get(text) ?? []), name]);
  }
}

const rule = "=".repeat(80);
const sections = [...usersOf].map(([text, names]) => `${rule}\n${names.join("\n")}\n${rule}\n\n${text}\n`);
writeFileSync(
  "THIRD_PARTY_NOTICES",
  ["tbgo contains the following software, and is based in part on the work of the FreeType Team.\n", ...sections].join(
    "\n",
  ),
);
