"""The errors that a user can cause or cure. Each message names the cause and the remedy."""


class ESAError(Exception):
    """Base of every error that this project raises on purpose."""


class InputError(ESAError, ValueError):
    """A file, a text or an option that cannot be used as given."""


class StoreError(ESAError):
    """An index or model that is missing, damaged, in use, or cannot be written."""


class JavaError(ESAError):
    """The Java virtual machine cannot start or cannot go on."""
