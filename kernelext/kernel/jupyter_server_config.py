"""Settings for the JupyterLab that "gnnprobe lab" starts.

Its HTML export is sanitised by default, by a filter that knows no headers, paragraphs or table heads, and shows them
as raw tags. This filter allows those, and still no script.
"""

import bleach
from bleach.css_sanitizer import ALLOWED_CSS_PROPERTIES, CSSSanitizer

TAGS = "h1 h2 h3 h4 h5 h6 p br hr div span pre sub sup del img details summary table caption thead tbody tr th td"
STYLES = "caption-side padding margin background border-top border-bottom"


def clean_html(markup: object) -> str:
    return bleach.clean(
        markup.decode() if isinstance(markup, bytes) else str(markup),
        tags={*bleach.ALLOWED_TAGS, *TAGS.split()},
        attributes={**bleach.ALLOWED_ATTRIBUTES, "img": ["src", "alt"], "*": ["class", "id", "style", "colspan"]},
        css_sanitizer=CSSSanitizer({*ALLOWED_CSS_PROPERTIES, *STYLES.split()}),
    )


# Jupyter defines get_config before it runs this file.
get_config().TemplateExporter.filters = {"clean_html": clean_html}  # type: ignore[name-defined]  # noqa: F821
