"""Giving every passage of a wiki its vector, and telling how far that has come."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from wikigraph.base.errors import WikigraphError
from wikigraph.base.process import usable_cores
from wikigraph.graph.compilation import Compilation
from wikigraph.policy.project import Project
from wikigraph.retrieval.model import (
    DEFAULT_MODEL,
    NEEDS_EXTRA,
    Model,
    chosen_model,
    fetch_model,
    has_extra,
    save_choice,
)
from wikigraph.retrieval.search_index import SearchIndex

_BATCH = 32  # Passages that are saved together, and so the most that a stop can lose.


class Embedded(NamedTuple):
    model: str
    passages: int
    new: int


def embed_wiki(compilation: Compilation, name: str | None = None) -> Embedded:
    """With the named model, else the one in use, else the default. Questions go on while it runs."""
    if not has_extra():
        raise WikigraphError(NEEDS_EXTRA)
    from wikigraph.retrieval.vectors import Vectors, store

    project = compilation.project
    if not (folder := project.cache.folder):
        raise WikigraphError("The vectors are kept in the cache, so `embed` cannot work with --no-cache.")
    choice = chosen_model(folder)
    if name is not None or choice is None or choice.obstacle():
        choice = fetch_model(name if name is not None else choice.name if choice else DEFAULT_MODEL)
    model, index = Model(choice), SearchIndex.of(compilation)
    vectors = Vectors(model)
    try:
        save_choice(folder, choice)
        texts = index.write(vectors.load)
        keys = list(texts)
        done: list[tuple[int, bytes]] = []
        with ThreadPoolExecutor(usable_cores()) as pool:
            try:
                futures = [pool.submit(model.of_passage, texts[key]) for key in keys]
                for number in project.feedback.track(range(len(keys)), "Embedding passages"):
                    done.append((keys[number], futures[number].result()))
                    if len(done) == _BATCH or number + 1 == len(keys):
                        index.write(lambda db, _: store(db, done))
                        done.clear()
            finally:
                pool.shutdown(cancel_futures=True)
        kept = index.write(vectors.drop_unused)
    except (sqlite3.Error, OSError) as error:
        raise WikigraphError(
            f"The vectors could not be saved in {folder}: {error}. Once that is put right, run "
            "`wikigraph embed` again, which goes on where it stopped."
        ) from error
    return Embedded(choice.name, kept, len(keys))


def ranking_in_use(project: Project) -> tuple[str, str]:
    """How this wiki's pages are ranked, and the remedy if the chosen model cannot run."""
    if not (choice := chosen_model(project.cache.folder)):
        step = "`wikigraph embed`" if has_extra() else "With the extra 'semantic', `wikigraph embed`"
        return f"Pages are ranked by words and links. {step} adds meaning.", ""
    if obstacle := choice.obstacle():
        return f"Pages are ranked by words and links, since the model {choice.name} cannot run.", obstacle
    return f"Pages are ranked by words, links and meaning, with the model {choice.name}.", ""
