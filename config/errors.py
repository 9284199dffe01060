class OperatorError(Exception):
    """Something that whoever runs Anchorgate can put right. It is printed as one message, with no traceback."""
