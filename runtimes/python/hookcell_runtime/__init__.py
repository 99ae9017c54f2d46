"""Makes the interpreter that componentize-py snapshots behave as a native one does.

Whatever can be done in the build is done there, because the snapshot costs a call nothing.
"""

from .bundle import BuildError
from .lifecycle import building, flush, own_frames, start

__all__ = ["BuildError", "building", "flush", "own_frames", "start"]
