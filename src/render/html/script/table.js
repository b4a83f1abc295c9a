// Tables and long lists. Only a page of rows is drawn at a time, which keeps large projects quick.
import { parameter, remember, remembered, setParameters } from "./address.js";
import { fill, make, number } from "./dom.js";

const ROWS_AT_FIRST = 100;
const MORE_ROWS = 500;

/** A column has a `heading` and a `cell`; one of text says `isText`. */
export function tableRow(columns, row) {
  const cells = columns.map((column) => {
    const cell = make(column.isText ? "td.text" : "td", {}, column.cell(row));
    cell.dataset.heading = column.heading;
    return cell;
  });
  return make("tr", {}, cells);
}

function headingCell(column, content) {
  return make(column.isText ? "th.text" : "th", { scope: "col", title: column.title ?? "" }, content);
}

export function plainTable(label, columns, rows) {
  const headings = columns.map((column) => headingCell(column, column.heading));
  return make("table.rows.plain", { ariaLabel: label }, make("thead", {}, make("tr", {}, headings)), rows);
}

/** A list that shows `first` items, and more on request. `key` names it in the history. */
export function growingList(name, key, items, first, draw) {
  const list = make(name, {});
  const more = make("button.more", {});
  const growTo = (count) => {
    list.append(...items.slice(list.childElementCount, count).map((item) => draw(item)));
    more.textContent = `Show more (${number(items.length - list.childElementCount)} left)`;
    if (count >= items.length) more.remove();
  };
  more.onclick = () => {
    const shown = list.childElementCount;
    remember({ [key]: shown + Math.max(100, Math.min(shown, MORE_ROWS)) });
    growTo(remembered(key));
    list.children[shown].querySelector("a, button")?.focus({ preventScroll: true });
  };
  growTo(remembered(key) ?? first);
  return [list, list.childElementCount < items.length && more];
}

export function filterBox(label, onChange) {
  const properties = { type: "search", ariaLabel: label, placeholder: `${label} ( / )`, spellcheck: false };
  const input = make("input.filter", { ...properties, value: parameter("filter") });
  input.oninput = () => {
    onChange(wordsOf(input.value));
    setParameters({ filter: input.value });
  };
  // Both give the keyboard back to the page, and keep the filter.
  input.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    const first = event.key === "Enter" && document.querySelector(".rows tbody a, .changes a");
    (first || document.getElementById("view")).focus({ preventScroll: true });
  };
  return input;
}

export function wordsOf(text) {
  return text.toLowerCase().split(/\s+/).filter(Boolean);
}

export function hasWords(lowerCaseText, words) {
  return words.every((word) => lowerCaseText.includes(word));
}

/** Sorts each array once. `order` is a column's key, after a `-` if descending. No value sorts last. */
function sorter(columns, order) {
  const column = columns.find((own) => own.key === order.replace(/^-/, "")) ?? columns[0];
  const sign = order.startsWith("-") ? -1 : 1;
  const compare = ([a], [b]) => (a === null) - (b === null) || sign * ((a > b) - (a < b));
  const done = new WeakMap();
  const sort = (rows) => {
    if (!done.has(rows)) {
      const keyed = rows.map((row) => [column.value(row), row]).sort(compare);
      done.set(
        rows,
        keyed.map(([, row]) => row),
      );
    }
    return done.get(rows);
  };
  return { column, sign, sort };
}

/** A table with a filter, whose columns sort. Each column also has a `key` and a `value`. */
export class SortableTable {
  /** `select(words, sort)` gives the `rows`, and a `caption` that counts them. */
  constructor(noun, columns, defaultOrder, select) {
    this.columns = columns;
    this.select = select;
    this.words = wordsOf(parameter("filter"));
    this.sorter = sorter(columns, parameter("sort") || defaultOrder);
    this.filter = filterBox(`Filter ${noun}`, (words) => {
      this.words = words;
      if (remembered("rows")) remember({ rows: null });
      this.draw();
    });
    this.caption = make("span.faint.count", { role: "status" });
    this.headings = columns.map((column) =>
      headingCell(column, make("button", { onclick: () => this.sortBy(column) }, column.heading)),
    );
    this.body = make("tbody", {});
    this.table = make("table.rows", { ariaLabel: noun }, make("thead", {}, make("tr", {}, this.headings)), this.body);
    this.more = make("button.more", { onclick: () => this.showMore() });
  }

  /** `controls` stand beside the filter. */
  show(...controls) {
    this.draw();
    return [make("div.toolbar", {}, this.filter, controls, this.caption), this.table, this.more];
  }

  sortBy(column) {
    const isDescending = column === this.sorter.column ? this.sorter.sign > 0 : column.isWorstHighest;
    const order = isDescending ? `-${column.key}` : column.key;
    this.sorter = sorter(this.columns, order);
    setParameters({ sort: order });
    this.draw();
  }

  showMore() {
    const shown = this.body.rows.length;
    remember({ rows: shown + MORE_ROWS });
    this.draw();
    this.body.rows[shown].querySelector("a, button")?.focus({ preventScroll: true });
  }

  draw() {
    const { rows, caption } = this.select(this.words, this.sorter.sort);
    const shown = rows.slice(0, remembered("rows") ?? ROWS_AT_FIRST);
    fill(
      this.body,
      shown.map((row) => tableRow(this.columns, row)),
    );
    this.columns.forEach((column, at) => {
      const direction = this.sorter.sign > 0 ? "ascending" : "descending";
      this.headings[at].ariaSort = column === this.sorter.column ? direction : null;
    });
    this.caption.textContent = caption;
    this.more.textContent = `Show more (${number(rows.length - shown.length)} left)`;
    this.more.hidden = rows.length === shown.length;
  }
}
