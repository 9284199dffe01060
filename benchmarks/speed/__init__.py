"""Times Anchorgate beside Phoenix, cje-eval and a bare COPY. docs/speed.md has the method and the figures."""
