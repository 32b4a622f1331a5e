"""Any encoder in PyTorch, through `transformers`: to tune it, and to export it to ONNX."""

import inspect
import logging
import re
import warnings
from typing import Any

import numpy as np

from assin_sts.embeddings.encoders.checkpoint import as_floats, stored_tensors
from assin_sts.embeddings.encoders.layout import check_pytorch
from assin_sts.embeddings.encoders.transformer import Transformer, common_name, weight_files
from assin_sts.errors import AssinError

check_pytorch()

import torch  # noqa: E402
import transformers  # noqa: E402

__all__ = ["Layers", "export", "torch"]


class Layers(torch.nn.Module):
    """From word vectors to the token vectors of each tap, and to the logits of the checkpoint's
    own classifier. With no classifier, the logits have no column.

    The table of word vectors, which is most of a multilingual model, stays in its file.
    """

    def __init__(self, transformer: Transformer) -> None:
        super().__init__()
        self.transformer, self.model = transformer, _pretrained(transformer)
        parameters = inspect.signature(self.model.forward).parameters
        self._has_segments = (
            "token_type_ids" in parameters and transformer.config.get("type_vocab_size", 0) > 1
        )
        for module in self.model.modules():
            if hasattr(module, "pos_ebd_size"):
                _skip_far_positions(module)
        self.requires_grad_(False).eval()

    def forward(self, words: Any, mask: Any, segments: Any) -> tuple[Any, ...]:
        given = {"token_type_ids": segments} if self._has_segments else {}
        found = self.model(
            inputs_embeds=words, attention_mask=mask, output_hidden_states=True, **given
        )
        taps = [found.hidden_states[tap + 1] for tap in self.transformer.taps]
        return *taps, found.logits if "logits" in found else words[:, 0, :0]

    def dense_layers(self) -> dict[str, Any]:
        """Those inside the numbered layers, from the lowest up, by their names in an adapter."""
        found = {
            self.transformer.stored_name(f"{name}.weight"): module
            for name, module in self.model.named_modules()
            if isinstance(module, torch.nn.Linear) and re.search(r"\.\d+\.", f".{name}")
        }
        return {name.removesuffix(".weight"): module for name, module in found.items() if name}


def _pretrained(transformer: Transformer) -> Any:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    settings, files = dict(transformer.config), transformer.files
    has_classifier = any(
        kind.endswith("ForSequenceClassification") for kind in settings.get("architectures") or ()
    )
    family = "AutoModelForSequenceClassification" if has_classifier else "AutoModel"
    try:
        config = transformers.AutoConfig.for_model(settings.pop("model_type", "bert"), **settings)
        config.vocab_size = (config.pad_token_id or 0) + 1
        state = {
            name: torch.from_numpy(np.array(as_floats(tensor)))
            for name, tensor in stored_tensors(weight_files(files)).items()
            if tensor.shape and tensor.shape[0] != settings["vocab_size"]
        }
        with torch.device("meta"):
            kind = type(getattr(transformers, family).from_config(config))
        model, report = kind.from_pretrained(
            None,
            config=config,
            state_dict=state,
            dtype=torch.float32,
            attn_implementation="eager",
            output_loading_info=True,
        )
    except (ValueError, KeyError, TypeError, RuntimeError, AttributeError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise AssinError("encoder_unreadable", name=files.name, error=cause) from None
    for name in sorted(report["missing_keys"]):
        if "pooler" not in name and not transformer.words_name.endswith(common_name(name)):
            raise AssinError("encoder_lacks_file", name=files.name, files=f"tensor {name}")
    return model


def _skip_far_positions(attention: Any) -> None:
    """DeBERTa compares each token with 512 relative positions, of which a sentence uses a few.

    Leaving the others out changes no value, and halves the time.
    """
    reach = attention.pos_ebd_size

    def narrow(_: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> None:
        attention.pos_ebd_size = span = torch.sym_min(arguments[0].shape[1], reach)
        table = options["rel_embeddings"]
        options["rel_embeddings"] = table[torch.arange(-span, span, device=table.device) + reach]

    attention.register_forward_pre_hook(narrow, with_kwargs=True)


def export(transformer: Transformer) -> bytes:
    """An ONNX graph of `Layers`. A weight that the checkpoint has is external, and its location is
    its name there.
    """
    import onnx

    layers, shape = Layers(transformer), (2, min(7, transformer.limit))
    words = torch.zeros(*shape, transformer.words.width)
    example = words, torch.ones(shape, dtype=torch.int64), torch.zeros(shape, dtype=torch.int64)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            model = torch.onnx.export(
                layers,
                example,
                input_names=["words", "mask", "segments"],
                dynamic_shapes=[dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)] * len(example),
                optimize=False,  # or weights would be merged, and lose their names
                verbose=False,
            ).model_proto
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__).partition("\n")[0][:200]
        raise AssinError("encoder_unreadable", name=transformer.files.name, error=cause) from None
    for tensor in model.graph.initializer:
        if name := transformer.stored_name(tensor.name.removeprefix("model.")):
            onnx.external_data_helper.set_external_data(tensor, name)
            tensor.ClearField("raw_data")
    for part in (model.graph, *model.graph.node, *model.graph.input, *model.graph.initializer):
        part.ClearField("metadata_props")  # they have paths of this machine
    model.graph.ClearField("value_info")
    return bytes(model.SerializeToString())
