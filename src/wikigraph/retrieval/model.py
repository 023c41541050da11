"""The embedding model: fetching it, remembering which one a wiki uses, and running it.

A model is an ONNX graph and a tokenizer's JSON, so it holds no code. The choice is kept in the cache and not
in the wiki, so that nothing which a wiki ships can pick a model or start a download.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from wikigraph.base.atomic import write_atomically
from wikigraph.base.cache import digest
from wikigraph.base.errors import WikigraphError, install_hint

if TYPE_CHECKING:
    from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_CHOICE = "model-1.json"  # The number is the version of its format.
# The first that a model has is used. The quantized graph is a quarter of the size, and quicker.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER, _POOLING, _PROMPTS = (
    "tokenizer.json",
    "1_Pooling/config.json",
    "config_sentence_transformers.json",
)
_MOST_TOKENS, _MOST_CHARACTERS = 256, 4000
_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
NEEDS_EXTRA = f"Search by meaning needs the extra 'semantic'. {install_hint('semantic')}"


class Choice(msgspec.Struct, frozen=True):
    name: str
    graph: str
    tokenizer: str
    key: str  # Of all that shapes a vector, so that no vector outlives its model.
    files: str  # Their sizes and times, which tell of a change without reading them.
    first_token: bool = False  # Whether that stands for the text, as opposed to the mean of all.
    question_prefix: str = ""
    passage_prefix: str = ""

    def obstacle(self) -> str:
        """Why the model cannot run, if it cannot."""
        if not has_extra():
            return NEEDS_EXTRA
        if _file_states(self.graph, self.tokenizer) != self.files:
            return f"The files of the model {self.name} are gone or have changed. Run `wikigraph embed`."
        return ""


class _Pooling(msgspec.Struct):
    pooling_mode_cls_token: bool = False


class _Prompts(msgspec.Struct):
    prompts: dict[str, str] = {}


def has_extra() -> bool:
    return all(map(find_spec, _LIBRARIES))


def _file_states(*files: str) -> str:
    try:
        return digest([(status.st_size, status.st_mtime_ns) for status in map(os.stat, files)])
    except OSError:
        return ""


def chosen_model(cache_folder: Path | None) -> Choice | None:
    with suppress(OSError, ValueError, msgspec.DecodeError):
        if cache_folder:
            return msgspec.json.decode((cache_folder / _CHOICE).read_bytes(), type=Choice)
    return None


def save_choice(cache_folder: Path, choice: Choice) -> None:
    cache_folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    write_atomically(cache_folder / _CHOICE, msgspec.json.encode(choice))


def fetch_model(name: str) -> Choice:
    """From a folder, or from Hugging Face. Nothing else in wikigraph downloads."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        folder = folder.resolve()
        return _choice(str(folder), lambda file: folder / file if (folder / file).is_file() else None)
    if name.startswith((".", "~")) or folder.is_absolute() or name.count("/") != 1:
        raise WikigraphError(f"'{name}' is neither a folder nor a model's name, such as {DEFAULT_MODEL}.")
    import huggingface_hub

    try:
        files = set(huggingface_hub.list_repo_files(name))
        return _choice(
            name, lambda file: Path(huggingface_hub.hf_hub_download(name, file)) if file in files else None
        )
    except WikigraphError:
        raise
    except Exception as error:  # The client lets its HTTP library's errors through.
        failure = error

    def downloaded_earlier(file: str) -> Path | None:
        found = huggingface_hub.try_to_load_from_cache(name, file)
        return Path(found) if isinstance(found, str) else None

    with suppress(WikigraphError, ValueError):
        return _choice(name, downloaded_earlier)
    cause = str(failure).strip().partition("\n")[0].rstrip(".")
    raise WikigraphError(
        f"The model {name} could not be fetched from Hugging Face: {cause}. "
        "Check its name and the network, or pass a folder to --model."
    ) from failure


def _choice(name: str, find: Callable[[str], Path | None]) -> Choice:
    graph = next(filter(None, map(find, _GRAPHS)), None)
    tokenizer = graph and find(_TOKENIZER)
    if not graph or not tokenizer:
        lacking = _TOKENIZER if graph else "model.onnx, at its top or in onnx/"
        raise WikigraphError(f"{name} has no {lacking}. Name a model in ONNX form, such as {DEFAULT_MODEL}.")
    pooling, prompts = _Pooling(), _Prompts()
    try:
        if file := find(_POOLING):
            pooling = msgspec.json.decode(file.read_bytes(), type=_Pooling)
        if file := find(_PROMPTS):
            prompts = msgspec.json.decode(file.read_bytes(), type=_Prompts)
    except msgspec.DecodeError as error:
        raise WikigraphError(f"{file} cannot be read: {error}.") from error
    passage_prefix = prompts.prompts.get("document") or prompts.prompts.get("passage", "")
    how = (pooling.pooling_mode_cls_token, prompts.prompts.get("query", ""), passage_prefix)
    key = digest(graph.read_bytes(), tokenizer.read_bytes(), how, _MOST_TOKENS)
    return Choice(name, str(graph), str(tokenizer), key, _file_states(str(graph), str(tokenizer)), *how)


class Model:
    def __init__(self, choice: Choice) -> None:
        # Unless told so before it loads, onnxruntime reports each session to its maker.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        self.choice = choice
        try:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            onnxruntime.disable_telemetry_events()
            tokenizer = Tokenizer.from_file(choice.tokenizer)
            tokenizer.padding, tokenizer.truncation = None, Truncation(_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = 1, 4
            self._session = onnxruntime.InferenceSession(choice.graph, options, ["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.dimensions = len(self._embed("a"))
        except Exception as error:  # onnxruntime's errors have no common class.
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise WikigraphError(
                f"The model {choice.name} cannot be run: {cause}. "
                "Name another with `wikigraph embed --model`."
            ) from error
        # Takes a unit vector's parts to whole bytes. Few are ten times the size of the usual one.
        self.scale = 12.7 * self.dimensions**0.5

    def of_question(self, text: str) -> bytes:
        return self._as_bytes(self._embed(self.choice.question_prefix + text))

    def of_passage(self, text: str) -> bytes:
        return self._as_bytes(self._embed(self.choice.passage_prefix + text))

    def _embed(self, text: str) -> "NDArray[Any]":
        """One text at a time, since in a quantized model the texts of a batch change each other's vectors."""
        import numpy

        ids = numpy.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], numpy.int64)
        known = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        output = self._session.run(None, {name: known[name] for name in self._inputs if name in known})[0][0]
        if output.ndim == 2:
            output = output[0] if self.choice.first_token else output.mean(axis=0)
        vector: NDArray[Any] = output / (numpy.linalg.norm(output) or 1)
        return vector

    def _as_bytes(self, vector: "NDArray[Any]") -> bytes:
        return bytes((vector * self.scale).round().clip(-127, 127).astype("int8"))
