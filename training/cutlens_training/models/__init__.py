"""The models that can be trained, by name."""

from cutlens_training.errors import InputError
from cutlens_training.models import arcface_resnet18, phone, resnet18
from cutlens_training.models.base import ModelSpec

MODELS = {spec.name: spec for spec in (phone.SPEC, arcface_resnet18.SPEC, resnet18.SPEC)}


def model_spec(name: str) -> ModelSpec:
    if name.lower() not in MODELS:
        raise InputError(f"There is no model '{name}'; choose from {', '.join(MODELS)}")
    return MODELS[name.lower()]
