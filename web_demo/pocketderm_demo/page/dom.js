// Building the page. Text only ever goes in as text, so a label or a file's name can't be markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function fill(id, tag, texts) {
  byId(id).replaceChildren(...texts.map((text) => element(tag, text)));
}
