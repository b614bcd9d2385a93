"""A reply's JSON schema, in the forms that providers enforce."""

from typing import Any

Schema = dict[str, Any]

_BOUNDS = ("minItems", "maxItems", "minLength", "maxLength")


def strict_schema(
    schema: Schema, kept_bounds: tuple[str, ...] = ("minItems", "maxItems")
) -> Schema:
    """OpenAI's strict form, in which every key is required and no other is allowed.

    A list that was optional may be empty instead, and any other optional value may be null. The
    bounds that are not kept go into the description, where the model still reads them.
    """
    strict = {k: v for k, v in schema.items() if k not in _BOUNDS or k in kept_bounds}
    if told := [
        f"{key}: {schema[key]}" for key in _BOUNDS if key not in strict and schema.get(key)
    ]:
        strict["description"] = f"{schema.get('description', '')} ({', '.join(told)})".strip()
    if "items" in schema:
        strict["items"] = strict_schema(schema["items"], kept_bounds)
    if "anyOf" in schema:
        strict["anyOf"] = [strict_schema(choice, kept_bounds) for choice in schema["anyOf"]]
    if schema.get("type") == "object":
        properties = {}
        for name, value in schema.get("properties", {}).items():
            can_be_empty = value.get("type") == "array" and not value.get("minItems")
            properties[name] = strict_schema(value, kept_bounds)
            if name not in schema.get("required", ()) and not can_be_empty:
                properties[name] = {"anyOf": [properties[name], {"type": "null"}]}
        strict |= {
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
    return strict


def anthropic_schema(schema: Schema) -> Schema:
    """Anthropic's form, which knows no upper bounds.

    It starts from the strict form because Anthropic limits the number of optional keys, and
    because a schema that differs between two calls costs them their shared cache.
    """
    from anthropic import transform_schema

    return dict(transform_schema(strict_schema(schema)))
