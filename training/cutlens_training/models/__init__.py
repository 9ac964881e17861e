"""The models that can be trained, by name."""

from cutlens_core.errors import InputError
from cutlens_training.models import (
    arcface_resnet18,
    cam_resnet18,
    dual_fusion_squeezenet,
    hypercolumn_vgg16,
    market,
    phone,
    resnet18,
    se_resnext50,
)
from cutlens_training.models.base import ModelSpec

_MODULES = (
    market,
    phone,
    arcface_resnet18,
    cam_resnet18,
    se_resnext50,
    hypercolumn_vgg16,
    dual_fusion_squeezenet,
    resnet18,
)
MODELS: dict[str, ModelSpec] = {module.SPEC.name: module.SPEC for module in _MODULES}


def model_spec(name: str) -> ModelSpec:
    if name.lower() not in MODELS:
        raise InputError(f"There is no model '{name}'; choose from {', '.join(MODELS)}")
    return MODELS[name.lower()]
