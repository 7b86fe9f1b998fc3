"""What metakin raises. The messages are the command's, so they name a keyword such as `target` as ``--target``."""


class MetakinError(Exception):
    """Any refusal."""


class InputError(MetakinError, ValueError):
    """A table or a model cannot be read or used, or lacks a name that was given."""


# With the bases in the other order, Dask could not unpickle the error of a worker.
class MissingFileError(FileNotFoundError, InputError):
    """The file of a table or a model does not exist."""


class UsageError(MetakinError, ValueError, TypeError):
    """A keyword is unknown, or its value is not allowed."""


class KnowledgeError(MetakinError, RuntimeError):
    """A knowledge base cannot be used, or lacks what was asked of it."""


class ModelWarning(UserWarning):
    """An estimator has found a reason to doubt its model, such as a column that gives the label away."""
