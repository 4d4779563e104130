"""A folder of trained models. A part that a user's folder lacks comes from the shipped one."""

import json
import zlib
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from jianbao.base.errors import ModelError

FORMAT = 2
SHIPPED = Path(__file__).parent.parent / "models"
MANIFEST = "manifest.json"

Arrays = Mapping[str, NDArray[Any]]


class HubEncoder(msgspec.Struct, frozen=True):
    """An encoder that is built from a pretrained model on the hub.

    `digest` is of that model's table of positions, since other models have the same files. The
    head reads the mean of each group of layers in `taps`. `adapters` names a part to merge in.
    """

    model: str
    digest: str
    taps: tuple[tuple[int, ...], ...]
    adapters: str | None = None

    @property
    def layers(self) -> int:
        return max(map(max, self.taps))


class Manifest(msgspec.Struct, omit_defaults=True):
    """A folder's format, the digest of each of its files, and what its large head reads."""

    format: int
    parts: dict[str, str] = {}
    large_encoder: HubEncoder | None = None


def _migrated(manifest: Manifest) -> Manifest:
    """In format 1, every large head read the same frozen encoder."""
    if manifest.format != 1:
        return manifest
    frozen = HubEncoder("google-bert/bert-base-chinese", "75306b31fe9db652", ((4,), (7, 9, 11)))
    return Manifest(2, manifest.parts, frozen if "large-head.onnx" in manifest.parts else None)


def pack_words(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(list(words), ensure_ascii=False).encode(), dtype=np.uint8)


def unpack_words(packed: NDArray[np.uint8]) -> list[str]:
    return msgspec.json.decode(packed.tobytes(), type=list[str])


def _read_manifest(folder: Path) -> Manifest:
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError) as error:
        raise ModelError(
            f"{folder} is not a model folder ({error}); name one that `jianbao train` wrote"
        ) from None
    if (manifest := _migrated(manifest)).format != FORMAT:
        raise ModelError(
            f"{folder} has model format {manifest.format}, and this release reads {FORMAT}; "
            "upgrade Jianbao, or train the models again"
        )
    return manifest


class ModelFolder:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = Path(folder or SHIPPED)
        self._own = _read_manifest(self.folder)
        self._shipped = _read_manifest(SHIPPED)

    @classmethod
    def create(cls, folder: Path) -> "ModelFolder":
        """Opens a folder for training, and keeps the parts that it has."""
        if not (folder / MANIFEST).exists():
            try:
                folder.mkdir(parents=True, exist_ok=True)
                (folder / MANIFEST).write_bytes(msgspec.json.encode(Manifest(FORMAT)))
            except OSError as error:
                raise ModelError(f"{folder} cannot be written: {error.strerror}") from None
        return cls(folder)

    @property
    def digest(self) -> str:
        parts = sorted((self._shipped.parts | self._own.parts).items())
        return blake2b(repr(parts).encode(), digest_size=4).hexdigest()

    @property
    def large_encoder(self) -> HubEncoder:
        encoder = self._own.large_encoder or self._shipped.large_encoder
        assert encoder is not None
        return encoder

    def digest_of(self, part: str) -> str:
        return (self._shipped.parts | self._own.parts)[part]

    def has_own(self, part: str) -> bool:
        return part in self._own.parts

    def path(self, part: str) -> Path:
        path = (self.folder if self.has_own(part) else SHIPPED) / part
        if not path.is_file():
            raise ModelError(f"{path} is missing; train the models again, or reinstall Jianbao")
        return path

    def load(self, part: str) -> Arrays:
        path = self.path(part)
        try:
            with np.load(path) as arrays:
                return dict(arrays)
        except (OSError, ValueError, EOFError, BadZipFile, zlib.error) as error:
            raise ModelError(f"{path} is damaged ({error}); train it again") from None

    def save(self, part: str, arrays: Mapping[str, ArrayLike]) -> None:
        np.savez_compressed(self.folder / part, allow_pickle=False, **arrays)
        self.register(part)

    def register(self, part: str, large_encoder: HubEncoder | None = None) -> None:
        """Lists a file that is already in the folder, and for a large head, its encoder."""
        self._own = _read_manifest(self.folder)
        self._own.large_encoder = large_encoder or self._own.large_encoder
        content = (self.folder / part).read_bytes()
        self._own.parts[part] = blake2b(content, digest_size=8).hexdigest()
        text = msgspec.json.format(msgspec.json.encode(self._own, order="sorted"))
        (self.folder / MANIFEST).write_bytes(text + b"\n")
