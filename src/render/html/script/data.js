// The run's data, which `mod.rs` writes into the page.

function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}

export const data = embedded("data");

export const files = (data.files ?? []).map(([path, now, before, hasOnlyTotals]) => ({
  path,
  now,
  before,
  hasOnlyTotals,
}));
export const fileAt = new Map(files.map((file) => [file.path, file]));

/** By path: runs of lines, each as the first, the last and their mark. */
export const marksAt = new Map(data.marks);
export const changeAt = new Map(data.change?.map((file) => [file.path, file]));

let listings;

/** Most visits need no source, so none is parsed before one is asked for. */
export function listingAt(path) {
  listings ??= new Map(embedded("listings").map((listing) => [listing.path, listing]));
  return listings.get(path);
}
