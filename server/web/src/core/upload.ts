import { call, type Method } from "./rpc";

const PART = 4 << 20;

/** Asks the user for a file. It never settles if they cancel. */
export function pickFile(accept = ""): Promise<File> {
  return new Promise((resolve) => {
    const input = Object.assign(document.createElement("input"), { type: "file", accept });
    input.onchange = () => input.files?.[0] && resolve(input.files[0]);
    input.click();
  });
}

function toBase64(part: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(part);
  });
}

/** Sends a file through an upload method, in parts that fit a request, and returns its key. */
export async function upload(method: Extract<Method, `${string}.upload`>, file: Blob): Promise<string> {
  let key = "";
  for (let at = 0; at < file.size || !key; at += PART) {
    key = await call(method, { file: key, data: await toBase64(file.slice(at, at + PART)) });
  }
  return key;
}
