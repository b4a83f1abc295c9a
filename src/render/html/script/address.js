// Where the reader is. What a link should carry is in the address, as `#view?name=value`; the rest
// is in the history's entry, which Back and reload bring back too.
import { make } from "./dom.js";

export function currentView() {
  return location.hash.slice(1).split("?")[0];
}

function currentParameters() {
  return new URLSearchParams(location.hash.slice(currentView().length + 2));
}

export function parameter(name) {
  return currentParameters().get(name) ?? "";
}

/** Empty parameters are left out. */
export function addressOf(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `#${view}?${query}`.replaceAll("%2F", "/").replace(/\?$/, "");
}

/** Changes the address without adding to the history. */
export function setParameters(changes) {
  const parameters = { ...Object.fromEntries(currentParameters()), ...changes };
  history.replaceState(history.state, "", addressOf(currentView(), parameters));
}

export function remembered(key) {
  return history.state?.[key];
}

export function remember(changes) {
  history.replaceState({ ...history.state, ...changes }, "");
}

/** To the view that led here, or to the files if the reader came by a link from outside. */
export function goBack() {
  remember({ scroll: scrollY });
  if (remembered("isFromWithin")) history.back();
  else location.hash = addressOf("files");
}

/** Whether the reader has opened or closed this since it was first shown. */
export function isToggled(name) {
  return remembered("toggled")?.includes(name) ?? false;
}

export function toggle(name) {
  const others = (remembered("toggled") ?? []).filter((own) => own !== name);
  remember({ toggled: isToggled(name) ? others : [...others, name] });
}

/** `line` is a number or a range such as `12-15`, and 0 stands for none. */
export function sourceLink(path, line, label = line ? `${path}:${line}` : path) {
  return make("a.path", { href: addressOf("file", { path, line }) }, label);
}
