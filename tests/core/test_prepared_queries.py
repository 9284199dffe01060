from django.db import connection, transaction
from django.db.models import Value
from django.db.models.functions import Concat

from core.cursors import binary_rows
from core.prepared import prepared
from scorers.models import Evaluation
from tests.support.runs import new_evaluation

AWKWARD = "100% '$1' %s \\"


@prepared
def named(organization, names):
    found = Evaluation.objects.of(organization).filter(name__any=names).select_related("created_by")
    return found.annotate(marked=Concat("name", Value(" 5%"))).order_by("id")


def test_a_prepared_query_gives_models_with_their_relations_in_one_query(member, outsider, django_assert_num_queries):
    for who, name in ((member, AWKWARD), (member, "Other"), (outsider, AWKWARD)):
        new_evaluation(who, name)

    actor = member.actor
    with django_assert_num_queries(1):
        [found] = named(actor.organization, {AWKWARD, None})
        assert (found.name, found.marked, found.created_by) == (AWKWARD, AWKWARD + " 5%", actor.user)
    assert found.created_at == Evaluation.objects.get(id=found.id).created_at
    assert named(member.actor.organization, []) == []


def test_a_prepared_query_sees_later_rows_and_survives_a_rollback(member):
    new_evaluation(member, "Other")
    assert named(member.actor.organization, ["Kept", "Undone"]) == []
    with transaction.atomic():
        new_evaluation(member, "Undone")
        transaction.set_rollback(True)
    new_evaluation(member, "Kept")

    assert [found.name for found in named(member.actor.organization, ["Kept", "Undone"])] == ["Kept"]


def test_only_prepared_queries_are_kept_by_the_database(member):
    new_evaluation(member, AWKWARD)
    for _ in range(10):
        assert binary_rows(Evaluation.objects.filter(name=AWKWARD).values_list("name")) == [(AWKWARD,)]
        named(member.actor.organization, [AWKWARD])

    with connection.cursor() as cursor:
        cursor.execute("SELECT statement FROM pg_prepared_statements")
        kept = [statement for (statement,) in cursor.fetchall()]
    assert any("5%" in statement for statement in kept)
    assert not any("100%" in statement for statement in kept)
