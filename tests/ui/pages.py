"""Reading pages without a browser."""

import html
import re


def words(response):
    """The text of the page's main part, as a person would read it."""
    main = response.text.partition("<main")[2] or response.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


def read(who, path, **query):
    response = who.client.get(path, query, follow=True)
    assert response.status_code == 200
    return words(response)


def submit(who, path, fields):
    return who.client.post(path, fields, follow=True)
