// The files as a tree of directories, each with the sums and the gravest finding of all beneath it.
import { data, files } from "./data.js";
import { graver } from "./finding.js";

function newDirectory(path) {
  return { path, now: [], before: [], children: [], directories: new Map() };
}

function addFigures(sums, figures) {
  figures?.forEach((figure, at) => {
    if (figure) sums[at] = [(sums[at]?.[0] ?? 0) + figure[0], (sums[at]?.[1] ?? 0) + figure[1]];
  });
}

function directoryNames(path) {
  return path.split("/").slice(0, -1);
}

function addFile(root, file) {
  const chain = [root];
  for (const name of directoryNames(file.path)) {
    const parent = chain.at(-1);
    if (!parent.directories.has(name)) {
      parent.directories.set(name, newDirectory(`${parent.path}${name}/`));
      parent.children.push(parent.directories.get(name));
    }
    chain.push(parent.directories.get(name));
  }
  chain.at(-1).children.push(file);
  for (const directory of chain) {
    addFigures(directory.now, file.now);
    // What a renamed file was counts where it was, as one of the former files.
    if (!file.oldPath) addFigures(directory.before, file.before);
    if (file.severity) directory.severity = graver(directory.severity, file.severity);
  }
}

/** The root, and those of the directories that lead to `path` that exist. */
function chainTo(root, path) {
  const chain = [root];
  for (const name of directoryNames(path)) {
    const next = chain.at(-1).directories.get(name);
    if (!next) break;
    chain.push(next);
  }
  return chain;
}

function addDirectoryFindings(root) {
  for (const [path, severity] of data.directoryFindings) {
    for (const directory of chainTo(root, `${path}/`)) directory.severity = graver(directory.severity, severity);
  }
}

let treeRoot;

/** A directory has `children`, and its path ends in `/` unless it is the root's. */
export function directoriesTo(path) {
  if (!treeRoot) {
    treeRoot = newDirectory("");
    for (const file of files) addFile(treeRoot, file);
    for (const [former, before] of data.formerFiles) {
      for (const directory of chainTo(treeRoot, former)) addFigures(directory.before, before);
    }
    addDirectoryFindings(treeRoot);
  }
  return chainTo(treeRoot, path);
}

/** A directory that holds nothing but another gives way to it. */
export function innermost(node) {
  return node.children?.length === 1 && node.children[0].children ? innermost(node.children[0]) : node;
}

/** A report may give a directory's totals and not its files. */
export function nameWithin(parent, node) {
  return node.path.slice(parent.path.length) || "(files that the report doesn't list)";
}
