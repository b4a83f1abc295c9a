// Elements and words. Strings become text nodes, so no name or source line is parsed as markup.

const NUMBERS = new Intl.NumberFormat("en");
// A backtick within a name, as in MSVC's `anonymous namespace', neither opens nor closes one.
const QUOTED = /(?<![\w`])`(.+?)`(?![\w`])/;

/** `name` is a tag and its classes, such as `td.count`. Children may be nested arrays, or absent. */
export function make(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  Object.assign(element, properties);
  fill(element, children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Number.POSITIVE_INFINITY)) {
    if (child) element.append(child);
  }
}

export function number(value) {
  return NUMBERS.format(value);
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A message, in which backticks mark code. */
export function sentence(text) {
  return text.split(QUOTED).map((part, at) => (at % 2 ? make("code", {}, part) : part));
}

export function joined(items, separator) {
  return items.map((item, at) => [at > 0 && separator, item]);
}

/** A heading that only a screen reader needs, since the tabs show where one is. */
export function unseenHeading(text) {
  return make("h2.unseen", {}, text);
}

export function commitName(commit) {
  return make("code", { title: commit }, commit.slice(0, 7));
}

export function append(map, key, value) {
  if (map.has(key)) map.get(key).push(value);
  else map.set(key, [value]);
}
