// Asking the server, and showing what it answers.
"use strict";

async function ask(path, options) {
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is `wikigraph serve` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const askJson = async (path, options) => (await ask(path, options)).json();
const fault = (error) => el("pre.fault", {}, error.message);

// Only the latest answer counts. Rows are marked for as long as they are out of date.
class Results {
  constructor(id) {
    this.element = el("div.results", { id, ariaLive: "polite" });
  }

  // `request` is any value that tells one question from another. `fetchAndRender` gives a function that makes the rows.
  // With `keepsRows`, those of another question stay until then, as they hold the control that was just used.
  async show(wiki, request, fetchAndRender, { keepsRows } = {}) {
    const [question, step] = [JSON.stringify(request), trail.step];
    const isReturn = !trail.isSettled && trail.place.wasLeft;
    const turn = Symbol("turn");
    this.turn = turn;
    const isSame = question === this.question;
    if (isSame && wiki === this.wiki && this.render) {
      this.mark(null);
      fill(this.element, this.render());
      return;
    }
    Object.assign(this, { question, wiki, render: null });
    if (!isSame && !keepsRows) fill(this.element);
    this.mark(isSame ? "The wiki has changed. Asking again…" : "Running…");
    let failure;
    const render = await fetchAndRender().catch((error) => {
      failure = error;
    });
    if (this.turn !== turn) return;
    this.render = render;
    this.mark(null);
    if (trail.step !== step) return;
    trail.keeping(() => fill(this.element, failure ? fault(failure) : render()));
    if (isReturn) trail.restore(trail.place); // There was nothing to scroll to until now.
  }

  mark(note) {
    this.element.dataset.note = note ?? "";
  }
}
