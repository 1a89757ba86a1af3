"""Every method, by name."""

from typing import Any

from pydantic import ValidationError

from retrorise.errors import invalid, unknown
from retrorise.saliency.gradients import IntegratedGradients
from retrorise.saliency.greydanus import Greydanus
from retrorise.saliency.method import Method
from retrorise.saliency.occlusion import Occlusion
from retrorise.saliency.rise import PublishedRise, Rise
from retrorise.saliency.sarfa import Sarfa

METHODS: dict[str, type[Method]] = {
    "rise": Rise,
    "published-rise": PublishedRise,
    "occlusion": Occlusion,
    "sarfa": Sarfa,
    "greydanus": Greydanus,
    "integrated-gradients": IntegratedGradients,
}


def find_method(name: str, options: dict[str, Any]) -> Method:
    if name.lower() not in METHODS:
        raise unknown("method", name, METHODS)
    method = METHODS[name.lower()]
    for option in sorted(options.keys() - method.model_fields.keys()):
        raise unknown(f"option of {name} called", option, method.model_fields)
    try:
        return method(**options)
    except ValidationError as error:
        raise invalid(f"Bad option for {name}", error) from None
