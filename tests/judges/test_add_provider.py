import pytest
from django.core.management import CommandError, call_command

from judges.models import Provider
from tests.support.calibration import new_judge


def add_provider(**changes):
    options = {"organization": "Example", "name": "local", "kind": "openai", "base_url": "http://127.0.0.1:9/v1"}
    return call_command("add_provider", **options | changes)


def test_members_see_the_names_of_their_own_providers_and_nothing_more(viewer, outsider):
    add_provider(key_env="LOCAL_KEY")
    assert viewer.get("/api/llm-judge/providers")["data"] == [{"name": "local", "kind": "openai"}]
    assert outsider.get("/api/llm-judge/providers")["data"] == []


def test_adding_a_name_again_changes_it_and_removing_it_takes_it_away(member):
    add_provider()
    add_provider(concurrency=4)
    assert Provider.objects.get().concurrency == 4
    call_command("remove_provider", organization="Example", name="local")
    assert not Provider.objects.exists()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"organization": "Nobody"}, "no organization"),
        ({"base_url": "127.0.0.1:9"}, "must look like"),
        ({"base_url": "http://user:sk-secret@127.0.0.1:9"}, "no password"),
        ({"key_env": "sk-secret"}, "not the key"),
        ({"concurrency": 0}, "concurrency"),
    ],
)
def test_a_mistake_is_named_without_repeating_a_secret(member, change, words):
    with pytest.raises(CommandError, match=words) as refusal:
        add_provider(**change)
    assert "sk-secret" not in str(refusal.value)
    assert not Provider.objects.exists()


def test_a_judge_cannot_carry_a_key_in_its_settings(member):
    body = {"name": "Judge", "promptTemplate": "{{output}}", "settings": {"apiKey": "sk-secret"}}
    assert "may not hold a key" in member.post("/api/llm-judge/configs", body, expect=400)["message"]


def test_the_way_of_reading_is_part_of_a_judges_hash(member):
    hashes = [new_judge(member, parser=parser)["configHash"] for parser in ({}, {"kind": "auto"}, {"kind": "bare"})]
    assert hashes[0] == hashes[1] != hashes[2]
