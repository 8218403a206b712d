"""The models, each in two steps: the costly embedding of images, and the cheap answer to one prompt.

Images are prepared here because the processors of transformers need torchvision.
"""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch.nn.functional import interpolate

from aspire.contracts.errors import EngineError
from aspire.contracts.providers import Match
from aspire.providers.sam.prompts import Prompt

# transformers would load Triton with its models. Its LLVM crashes a process that holds Mesa's, and nothing is compiled.
sys.modules.setdefault("triton", None)  # type: ignore[arg-type]

Embedding = list[torch.Tensor]

_GPU_BATCH = 4  # A processor is kept busy by one image.
_LEAST_SCORE = 0.5


class Network(ABC):
    """A model on the GPU, if there is one.

    Attributes:
        batch: How many images every pass has. Sums are rounded differently in a pass of another size, so one that is
            not full is padded: otherwise a mask would depend on how many other episodes asked at that moment.
    """

    size: int
    mean, deviation = (0.5, 0.5, 0.5), (0.5, 0.5, 0.5)

    def __init__(self, architecture: str, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        # Ray would allow one thread, while the workers' cores idle. The count also changes the rounding.
        torch.set_num_threads(len(os.sched_getaffinity(0)))
        self.device, self.batch = ("cuda", _GPU_BATCH) if torch.cuda.is_available() else ("cpu", 1)
        model, loaded = getattr(transformers, architecture).from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True
        )
        if missing := loaded["missing_keys"]:  # They would be left random.
            raise EngineError(f"{folder} lacks {len(missing)} weights of a {architecture}, such as {min(missing)}.")
        self.model = model.to(self.device).requires_grad_(False)

    def embed(self, images: Sequence[NDArray[np.uint8]]) -> list[Embedding]:
        """Embeds up to `batch` images in one pass."""
        pixels = torch.zeros(self.batch, 3, self.size, self.size, device=self.device)
        mean, deviation = (self._tensor(each)[:, None, None] for each in (self.mean, self.deviation))
        for row, image in enumerate(images):
            scaled = self._tensor(np.array(image)).permute(2, 0, 1)[None] / 255
            pixels[row] = (interpolate(scaled, self.size, mode="bilinear", antialias=True)[0] - mean) / deviation
        levels = self._encode(pixels)
        return [[level[row : row + 1].clone() for level in levels] for row in range(len(images))]

    @abstractmethod
    def answer(self, embedding: Embedding, prompt: Prompt, shape: tuple[int, int]) -> list[Match]:
        """Returns the matches in an image of (height, width), best first."""

    @abstractmethod
    def _encode(self, pixels: torch.Tensor) -> Sequence[torch.Tensor]: ...

    def _tensor(self, numbers: Any) -> torch.Tensor:
        return torch.tensor(numbers, dtype=torch.float32, device=self.device)


class Sam2(Network):
    """Answers points and boxes."""

    architecture = "Sam2Model"
    mean, deviation = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

    def __init__(self, folder: Path) -> None:
        super().__init__(self.architecture, folder)
        self.size = self.model.prompt_encoder.input_image_size

    def answer(self, embedding: Embedding, prompt: Prompt, shape: tuple[int, int]) -> list[Match]:
        scale = self.size / self._tensor(shape[::-1])
        if prompt.box:
            given = {"input_boxes": self._tensor([[prompt.box]]) * scale.repeat(2)}
        else:
            given = {"input_points": self._tensor([[prompt.pixels]]) * scale}
        # One click may mean a part or its whole, so it gets three readings.
        found = self.model(image_embeddings=embedding, multimask_output=len(prompt.pixels) == 1, **given)
        return _matches(found.iou_scores[0, 0], found.pred_masks[0, 0], shape)

    def _encode(self, pixels: torch.Tensor) -> Embedding:
        return list(self.model.get_image_embeddings(pixels))


class Sam3Tracker(Sam2):
    """The part of SAM3's checkpoint that answers points and boxes."""

    architecture = "Sam3TrackerModel"
    mean, deviation = Network.mean, Network.deviation


class Sam3(Network):
    """Answers text."""

    def __init__(self, folder: Path) -> None:
        super().__init__("Sam3Model", folder)
        self.size = self.model.vision_encoder.config.image_size
        self._tokenizer = transformers.CLIPTokenizer.from_pretrained(folder)

    def answer(self, embedding: Embedding, prompt: Prompt, shape: tuple[int, int]) -> list[Match]:
        length = self.model.text_encoder.config.max_position_embeddings
        words = self._tokenizer(
            prompt.text, padding="max_length", truncation=True, max_length=length, return_tensors="pt"
        ).to(self.device)
        seen = transformers.models.sam3.modeling_sam3.Sam3VisionEncoderOutput(
            fpn_hidden_states=embedding, fpn_position_encoding=self._positions
        )
        found = self.model(vision_embeds=seen, input_ids=words.input_ids, attention_mask=words.attention_mask)
        scores = found.pred_logits[0].sigmoid() * found.presence_logits[0].sigmoid()
        likely = scores > _LEAST_SCORE
        return _matches(scores[likely], found.pred_masks[0, likely], shape)

    def _encode(self, pixels: torch.Tensor) -> Embedding:
        seen = self.model.get_vision_features(pixels)
        self._positions = [level[:1] for level in seen.fpn_position_encoding]  # The same for every image.
        return list(seen.fpn_hidden_states)


def _matches(scores: torch.Tensor, logits: torch.Tensor, shape: tuple[int, int]) -> list[Match]:
    masks = ((interpolate(each[None, None], shape, mode="bilinear")[0, 0] > 0).cpu().numpy() for each in logits)
    found = (Match(score, mask) for score, mask in zip(scores.clamp(0, 1).tolist(), masks, strict=True) if mask.any())
    return sorted(found, key=lambda one: -one.score)
