"""How pages are rendered, and what a browser may load into them."""

from csp.constants import NONE, SELF

FORM_RENDERER = "core.ui.forms.FormRenderer"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}
