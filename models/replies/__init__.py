"""Reading replies as models really write them. No reader raises, whatever it is given."""

from indict.models.replies.code import continuation, read_code
from indict.models.replies.critique import json_objects, read_critique, read_queries
from indict.models.replies.edits import Proposal, is_path, read_proposals
from indict.models.replies.fences import Block, fenced_blocks, without_code
from indict.models.replies.reasoning import without_reasoning
from indict.models.replies.refusal import reads_as_refusal

__all__ = [
    "Block",
    "Proposal",
    "continuation",
    "fenced_blocks",
    "is_path",
    "json_objects",
    "read_code",
    "read_critique",
    "read_proposals",
    "read_queries",
    "reads_as_refusal",
    "without_code",
    "without_reasoning",
]
