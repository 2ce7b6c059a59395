// Strings become text nodes here, so nothing in them is ever read as markup.
export function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export function coloured(node, label) {
  node.style.setProperty("--label", labelColour(label));
  return node;
}

export const thousands = (number) => number.toLocaleString("en");

export const counted = (number, one, many = `${one}s`) =>
  `${thousands(number)} ${number === 1 ? one : many}`;
