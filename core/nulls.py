"""Many clients write null for an optional field that has no value. That means the same as leaving it out."""

from typing import Any

import msgspec
from msgspec.inspect import ListType, StructType, Type, UnionType, type_info

_NULL = msgspec.Raw(b"null")


def without_optional_nulls(body: bytes, into: type) -> bytes:
    """Follows the type, so that a null inside a caller's own JSON, such as an anchor's `input`, stays."""
    return msgspec.json.encode(_pruned(msgspec.Raw(body.strip()), type_info(into)))


def _pruned(node: msgspec.Raw, shape: Type) -> Any:
    if isinstance(shape, UnionType):
        shape = next((each for each in shape.types if isinstance(each, StructType | ListType)), shape)
    if not isinstance(shape, StructType | ListType) or b"null" not in (text := bytes(node)):
        return node
    if isinstance(shape, ListType) and text.startswith(b"["):
        items = msgspec.json.decode(node, type=list[msgspec.Raw])
        return node if len(items) > (shape.max_length or len(items)) else [_pruned(i, shape.item_type) for i in items]
    if isinstance(shape, StructType) and text.startswith(b"{"):
        sent = msgspec.json.decode(node, type=dict[str, msgspec.Raw])
        for field in (field for field in shape.fields if field.encode_name in sent):
            value = sent.pop(field.encode_name)
            if field.required or value != _NULL:
                sent[field.encode_name] = _pruned(value, field.type)
        return sent
    return node
