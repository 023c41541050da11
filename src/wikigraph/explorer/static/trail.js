// Where the reader is. What can be shared is in the address. The rest is the place, kept for each step of the history.
"use strict";

// Such as #/page/a.md?steps=2.
class Address {
  constructor(hash) {
    const [, section = "", key = "", query = ""] = /^#\/([^/?]*)\/?([^?]*)\??(.*)/s.exec(hash) ?? [];
    this.section = section;
    this.path = `#/${section}${key && `/${key}`}`;
    this.key = new URLSearchParams(`key=${key.replaceAll("&", "%26").replaceAll("+", "%2B")}`).get("key");
    this.params = new URLSearchParams(query);
  }

  // The address with each name set to a value, to a list of them, or with null to none.
  with(changes) {
    const params = new URLSearchParams(this.params);
    for (const [name, values] of Object.entries(changes)) {
      params.delete(name);
      for (const value of [values ?? []].flat()) params.append(name, value);
    }
    return String(params) ? `${this.path}?${params}` : this.path;
  }
}

const addressOf = (path, params) => new Address(path).with(params);

// For this tab. A browser may refuse to store anything, and then it lasts until a reload.
const memory = {
  held: new Map(),

  get(name) {
    try {
      return JSON.parse(this.held.get(name) ?? sessionStorage.getItem(`wikigraph ${name}`));
    } catch {
      return null;
    }
  },

  set(name, value) {
    this.held.set(name, JSON.stringify(value));
    try {
      sessionStorage.setItem(`wikigraph ${name}`, this.held.get(name));
    } catch {
      // `held` has it.
    }
  },
};

const trail = {
  step: null,
  address: null,
  place: null,
  isSettled: false, // Whether the screen shows this step yet.

  // `show` puts an address on the screen.
  start(show) {
    this.show = show;
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => {
      this.leave();
      this.arrive();
    });
    addEventListener("pagehide", () => this.leave());
    this.arrive();
  },

  go(hash, place) {
    this.leave();
    history[hash === location.hash ? "replaceState" : "pushState"](null, "", hash);
    this.arrive(place);
  },

  // Changes the address without a step in the history.
  amend(changes) {
    const hash = this.address.with(changes);
    this.address = new Address(hash);
    history.replaceState(history.state, "", hash);
  },

  leave() {
    if (this.isSettled) Object.assign(this.place, this.look(), { wasLeft: true });
    memory.set(`step ${this.step}`, this.place);
    memory.set(`last ${this.address.section}`, { hash: this.address.with({}), place: this.place });
  },

  async arrive(place) {
    if (!history.state) history.replaceState(`${Date.now()} ${Math.random()}`, "");
    const step = history.state;
    Object.assign(this, { step, address: new Address(location.hash), isSettled: false });
    this.place = { shown: {}, scroll: {}, ...(place ?? memory.get(`step ${step}`)) };
    await this.show();
  },

  // A view calls this once it has filled the screen. Gives whether the reader is new to this step.
  settle() {
    if (this.isSettled) return false;
    this.isSettled = true;
    this.restore(this.place);
    return !("window" in this.place.scroll);
  },

  // Redraws part of the screen without moving the reader.
  keeping(redraw) {
    const place = this.look();
    redraw();
    this.restore(place);
  },

  look() {
    const scrolled = [...document.querySelectorAll(".scrolls")].filter(isVisible);
    const offsets = scrolled.map((box) => [box.id, [box.scrollLeft, box.scrollTop]]);
    return { scroll: { window: [scrollX, scrollY], ...Object.fromEntries(offsets) }, focus: describe(document.activeElement) };
  },

  restore({ scroll, focus }) {
    if (focus) lookAlikes(focus)[focus.index]?.focus({ preventScroll: true });
    for (const box of [window, ...document.querySelectorAll(".scrolls")]) box.scrollTo(...(scroll[box.id ?? "window"] ?? [0, 0]));
  },
};

// Elements are made anew at each redraw, so one is known by where it is and what it says.
const markOf = (element) => `${element.tagName} ${element.id || element.name || element.getAttribute("href") || element.textContent}`;

function describe(element) {
  const within = element?.parentElement?.closest("main [id], main")?.id;
  if (!within) return null;
  const focus = { within, mark: markOf(element) };
  return { ...focus, index: lookAlikes(focus).indexOf(element) };
}

function lookAlikes({ within, mark }) {
  const focusable = byId(within)?.querySelectorAll("a, button, input, textarea, select, [tabindex]") ?? [];
  return [...focusable].filter((element) => markOf(element) === mark);
}
