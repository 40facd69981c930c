"""What another library needs of a model beyond its public methods, to run it on that library's own tokens."""

from __future__ import annotations

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from searncli.api.model import Model
from searncli.data.documents import SEPARATOR
from searncli.data.streams.in_memory import StreamName
from searncli.storage.model_file import load_model, save_model
from searncli.text.splitter import split_text


@dataclass(frozen=True)
class HostedModel:
    """A hosted model is a model inside another library's pipeline."""

    model: Model

    @classmethod
    def from_bytes(cls, data: bytes) -> HostedModel:
        """Load a model from the contents of its file, with every check that `load` makes."""
        return cls(Model(load_model("<bytes>", contents=data), ""))

    def to_bytes(self) -> bytes:
        """Return the contents of the model's file."""
        stream = BytesIO()
        save_model(self.model._pipeline, StreamName.of(stream, "model", writing=True))
        return stream.getvalue()

    def to_disk(self, path: Path) -> None:
        """Write a copy of the model's file, as private as the model is."""
        save_model(self.model._pipeline, str(path), self.model._privacy)

    @property
    def roles(self) -> list[str]:
        """The columns that the model's task predicts, in order."""
        return self.model._pipeline.roles

    @property
    def needs_prose(self) -> bool:
        """Whether the model translates or was trained on documents. Then it knows only its own tokens."""
        return self.model._annotator.translates or self.model._pipeline.span_splitter is not None

    @property
    def is_lower_case(self) -> bool:
        """Whether the model was trained on lower-cased text, and so should be given no capitals."""
        return self.model._annotator.splitting.lower_case

    def sentence_starts(self, text: str) -> list[int]:
        """Return the offset of each sentence that the model finds in prose."""
        splitting = self.model._annotator.splitting
        split = split_text(text + SEPARATOR, splitting.splitter, splitting.wrapped)
        starts: list[int] = split.starts[split.offsets[:-1]].tolist()
        return starts
