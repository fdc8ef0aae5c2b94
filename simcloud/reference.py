"""Generates what describes the registered kinds: the catalogue of `sc`, and the skill's reference page."""

import inspect
import json
from pathlib import Path
from typing import Any

from formats.model import Model
from simcloud.crud import verbs_of
from simcloud.kit.errors import ApiError
from simcloud.registry import KINDS

_HERE = Path(__file__).parent
_FORMS = {"string": "text", "integer": "number", "number": "number", "boolean": "switch", "object": "pairs"}
_UPLOADS = {
    "source": "A folder to build into a new release. Over REST, its gzipped tar in base 64.",
    "manifest": "The file to read; by default simcloud.yaml. Over REST, its text.",
}


def _fields(model: type[Model]) -> dict[str, dict[str, str]]:
    fields = {}
    for name, about in model.model_json_schema().get("properties", {}).items():
        shape = about.get("anyOf", [about])[0]
        form = _FORMS.get(shape.get("type"), "words" if shape.get("items", {}).get("type") == "string" else "json")
        notes = [_UPLOADS.get(name, about["description"])]
        if "maximum" in shape:
            notes.append(f"At most {shape['maximum']:g}.")
        if about.get("default") and form != "json":
            notes.append(f"Default: {about['default']}.")
        if model.model_fields[name].is_required() and name != "manifest":
            notes.append("Required.")
        fields[name] = {"form": name if name in _UPLOADS else form, "help": " ".join(notes)}
    return fields


def catalogue() -> dict[str, Any]:
    return {
        kind.name: {
            "summary": inspect.getdoc(kind.spec),
            "scope": kind.scope,
            "verbs": {
                name: {
                    "summary": inspect.getdoc(verb.handler),
                    "named": verb.target != "collection",
                    "fields": _fields(verb.request),
                }
                for name, verb in verbs_of(kind).items()
            },
        }
        for kind in KINDS
    }


def page() -> str:
    lines = [(_HERE / "reference_head.md").read_text().strip()]
    for kind, about in catalogue().items():
        place = "It lives in an environment." if about["scope"] == "environment" else "It belongs to the project."
        lines += ["", f"## {kind}", "", f"{about['summary']} {place}", ""]
        for name, verb in about["verbs"].items():
            lines.append(f"- **{name}**: {verb['summary']}")
            lines += [f"  - `{field}`: {text['help']}" for field, text in verb["fields"].items()]
    lines += ["", "## Errors", "", "| Code | Status | Meaning |", "|---|---|---|"]
    lines += [f"| `{error.code}` | {error.status} | {error.__doc__} |" for error in ApiError.__subclasses__()]
    return "\n".join(lines) + "\n"


def generated() -> dict[Path, str]:
    return {
        _HERE / "client/catalogue.json": json.dumps(catalogue(), indent=1) + "\n",
        _HERE / "skill/reference.md": page(),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text)
