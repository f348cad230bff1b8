/** Make an element. Children are only ever text or elements, so users' text can't become markup. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

const shown = new WeakMap();

/** Rebuild only when `state` has changed, so that a button doesn't vanish from under a finger. */
export function update(element, state, build) {
  const key = JSON.stringify(state);
  if (shown.get(element) !== key) fill(element, build());
  shown.set(element, key);
}

export const button = (text, onclick, properties = {}) =>
  h("button", { type: "button", onclick, ...properties }, text);
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const when = (unixTime) =>
  new Date(1000 * unixTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const field = (label, name, properties) =>
  h("label", {}, label, h("input", { name, maxLength: 64, autocomplete: "off", ...properties }));

export function choice(label, name, options, chosen) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("label", {}, label, h("select", { name }, options.map(option)));
}

/** A form in a dialog. It stays open, with the reason, if `submit` fails. */
export function ask(title, contents, verb, submit) {
  const problem = h("p.notice", { hidden: true, role: "alert" });
  const confirm = h("button.primary", {}, verb);
  const cancel = submit && button("Cancel", () => dialog.close());
  const form = h("form", {}, h("h2", {}, title), contents, problem, h("div.row", {}, h("span.grow"), cancel, confirm));
  const dialog = h("dialog", { onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit?.(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      fill(problem, words(error.message)).hidden = confirm.disabled = false;
    }
  };
  document.body.append(dialog);
  dialog.showModal();
}

export const complain = (error) => ask("That didn't work", h("p", {}, words(error.message)), "OK");
