// Whatever a cell prints or a reader types goes into the page through here, as text.

export function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

export function button(words, action) {
  return Object.assign(element("button", "", words), { type: "button", onclick: action });
}
