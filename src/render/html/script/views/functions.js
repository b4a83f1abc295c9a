// Every function, with how often it ran.
import { sourceLink } from "../address.js";
import { data, files } from "../data.js";
import { counted, make, number, sentence, unseenHeading } from "../dom.js";
import { hasWords, SortableTable } from "../table.js";

const FUNCTION_COLUMNS = [
  {
    key: "name",
    heading: "Function",
    isText: true,
    value: (row) => row.name,
    cell: (row) => sourceLink(row.path, row.line, sentence(row.name)),
  },
  {
    key: "path",
    heading: "File",
    isText: true,
    value: (row) => `${row.path}\0${`${row.line}`.padStart(10)}`,
    cell: (row) => make("span.path.faint", {}, row.line ? `${row.path}:${row.line}` : row.path),
  },
  {
    key: "calls",
    heading: "Calls",
    value: (row) => row.hits,
    cell: (row) => (row.hits ? number(row.hits) : make("span.bad", {}, "✗ never ran")),
  },
];

export function functionsView() {
  if (!data.functions.length) return make("p.callout", {}, "The reports name no functions.");
  const all = data.functions.map(([name, file, line, hits]) => {
    const { path } = files[file];
    return { name, path, line, hits, text: `${name} ${path}`.toLowerCase() };
  });
  const select = (words, sort) => {
    const rows = sort(all).filter((row) => hasWords(row.text, words));
    return { rows, caption: `${number(rows.length)} of ${counted(all.length, "function")}` };
  };
  const caveat = `This page holds ${number(all.length)} of ${number(data.functionCount)} functions, those that never ran first; \`covkeeper functions\` lists all.`;
  return [
    unseenHeading("Functions"),
    all.length < data.functionCount && make("p.callout", {}, sentence(caveat)),
    new SortableTable("functions", FUNCTION_COLUMNS, "calls", select).show(),
  ];
}
