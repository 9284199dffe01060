import re
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from django.db.models import Q

from core.ui.pages import render_page
from core.ui.table_view import TableView
from core.ui.tables import Column, Filter, Table
from organizations.models import User

PEOPLE = Table(
    "People",
    [Column("Email", "email", sort="email"), Column("Last seen", "last_login", sort="last_login")],
    search=["email"],
    filters=[
        Filter("is_active", "Active", [(True, "Yes"), (False, "No")]),
        Filter("seen", "Seen", ["never"], where=lambda _: Q(last_login=None)),
    ],
    order="email",
    page_size=3,
)
DAYS = [2, None, 1, 2, None, 2, 3, 2, None, None]


def address(index):
    return f"person{index}@example.com"


@pytest.fixture(params=["queryset", "list"])
def people(request, db):
    for index, day in enumerate(DAYS):
        seen = day and datetime(2026, 1, day, tzinfo=UTC)
        User.objects.create(email=address(index), last_login=seen, is_active=index != 4)
    return User.objects.all() if request.param == "queryset" else list(User.objects.all())


def emails(view):
    return [row.email for row in view.page.rows]


@pytest.mark.parametrize(("sort", "days"), [("last_login", [1, 2, 2, 2, 2, 3]), ("-last_login", [3, 2, 2, 2, 2, 1])])
def test_paging_through_ties_and_empty_values_shows_each_row_once_in_both_directions(rf, people, sort, days):
    pages = [TableView(rf.get("/", {"sort": sort}), PEOPLE, people)]
    while pages[-1].next_url:
        pages.append(TableView(rf.get(pages[-1].next_url), PEOPLE, people))

    rows = [row for view in pages for row in view.page.rows]
    assert sorted(row.email for row in rows) == [address(index) for index in range(10)]
    assert [row.last_login and row.last_login.day for row in rows] == days + [None] * 4

    view = pages[-1]
    for earlier in reversed(pages[:-1]):
        view = TableView(rf.get(view.previous_url), PEOPLE, people)
        assert emails(view) == emails(earlier)
    assert not view.previous_url


def test_search_and_filters_narrow_the_rows(rf, people):
    assert emails(TableView(rf.get("/?q=SON7"), PEOPLE, people)) == [address(7)]
    assert emails(TableView(rf.get("/?is_active=False"), PEOPLE, people)) == [address(4)]
    assert "Nothing matches" in str(TableView(rf.get("/?q=%25"), PEOPLE, people))


@pytest.mark.parametrize(
    "query", ["sort=password", "is_active=maybe", "after=junk", "before=-4", "q=%00", "after=" + "9" * 40]
)
def test_a_mangled_url_shows_the_first_page(rf, people, query):
    assert emails(TableView(rf.get(f"/?{query}"), PEOPLE, people)) == [address(0), address(1), address(2)]


@pytest.mark.parametrize("people", ["queryset"], indirect=True)
def test_a_later_page_neither_counts_nor_skips_rows(rf, people, django_assert_num_queries):
    second = TableView(rf.get("/?seen=never"), PEOPLE, people).next_url

    with django_assert_num_queries(2) as captured:
        html = str(TableView(rf.get(second), PEOPLE, people))

    assert re.findall(r"person\d", html) == ["person9"]
    assert not any(word in query["sql"] for query in captured for word in ("COUNT", "OFFSET"))


def test_a_table_asking_through_htmx_gets_its_rows_and_keeps_the_other_tables_state(rf):
    rows = [SimpleNamespace(email="<script>alert(1)</script>", last_login=None)]
    headers = {"HX-Target": "left-table-results", "HX-Current-URL": "http://testserver/p?right-q=new&left-q=old"}
    request = rf.get("/p?left-q=script&right-q=stale", headers=headers)

    response = render_page(request, "base.html", {"left": TableView(request, replace(PEOPLE, name="left"), rows)})

    assert response.text.startswith('<div id="left-table-results"')
    assert "&lt;script&gt;alert(1)" in response.text
    assert response["HX-Push-Url"] == "/p?right-q=new&left-q=script"
    assert "HX-Target" in response["Vary"]
