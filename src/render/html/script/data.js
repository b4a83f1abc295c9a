// The run's data, which `mod.rs` writes into the page.

function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

export const data = embedded("data");

/** `findings` is the gravest severity of those that point into it, and their number. */
export function fileOf([path, now, before, hasOnlyTotals, oldPath, findings]) {
  return { path, now, before, hasOnlyTotals, oldPath, severity: findings?.[0], findingCount: findings?.[1] };
}

/** The measured files, in the order that indexes refer to, and then the source files in no report. */
export const files = (data.files ?? []).map(fileOf);
export const fileAt = new Map(files.map((file) => [file.path, file]));
for (const [path, findings] of data.unmeasuredFiles ?? []) {
  if (!fileAt.has(path)) {
    files.push(fileOf([path, [], null, false, null, findings]));
    fileAt.set(path, files.at(-1));
  }
  fileAt.get(path).isUnmeasured = true;
}

export const ruleAt = new Map(data.rules?.map((rule) => [rule.name, rule]));

/** By path: runs of lines, each as the first, the last and their mark. */
export const marksAt = new Map(data.marks);
export const changeAt = new Map(data.change?.map((file) => [file.path, file]));

let listings;

/** Most visits need no source, so none is parsed before one is asked for. */
export function listingAt(path) {
  listings ??= new Map(embedded("listings").map((listing) => [listing.path, listing]));
  return listings.get(path);
}
