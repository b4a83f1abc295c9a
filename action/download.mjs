// download.mjs URL FILE: for an image that has neither curl nor wget.
import { writeFile } from "node:fs/promises";

const [url, file] = process.argv.slice(2);
const response = await fetch(url, { signal: AbortSignal.timeout(120_000) });
if (!response.ok) throw new Error(`${url} answered ${response.status}`);
await writeFile(file, response.body);
