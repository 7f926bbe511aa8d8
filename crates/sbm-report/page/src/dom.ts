/** Building the page's parts. Names only ever become text nodes. */

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make(tag: string, content: (string | Node)[], className = ""): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...content);
  return element;
}

export function link(text: string, color: string | null, action: () => void): HTMLElement {
  const swatch = make("span", [], "swatch");
  swatch.style.background = color ?? "";
  const button = make("button", color ? [swatch, text] : [text], "link");
  button.setAttribute("type", "button");
  button.addEventListener("click", action);
  return button;
}

export function count(value: number): string {
  return value.toLocaleString("en");
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}
