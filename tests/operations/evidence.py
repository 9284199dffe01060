"""A little of every kind of evidence, stored over HTTP, and a way to tell whether two databases hold the same."""

import psycopg
from psycopg import sql

from tests.support.calibration import approved_mapping, check_drift

EVIDENCE_TABLES = "^(organizations|judges|calibration|scorers|gates)_"


class Caller:
    """Lets the builders in tests.support talk to a real server."""

    def __init__(self, client):
        self.client = client

    def post(self, path, body=None):
        answer = self.client.post(path, json=body)
        assert answer.is_success, answer.text
        return answer.json()

    def get(self, path):
        return self.client.get(path).raise_for_status().json()


class Project:
    """An evaluation with an approved mapping."""

    def __init__(self, client):
        admin = Caller(client)
        self.mapping = approved_mapping(admin)
        check_drift(admin, self.mapping)
        self.runs = f"/api/evaluations/{admin.post('/api/evaluations', {'name': 'Support'})['id']}/runs"

    def import_run(self, client, label, size=500):
        keys = [f"case-{index}" for index in range(size)]
        results = [{"caseKey": key, "rawScore": index % 101 / 1.3} for index, key in enumerate(keys)]
        body = {
            "label": label,
            "cases": [{"caseKey": key, "input": "Tab\t, \\. and ☃\nCOMMIT;\n", "output": key} for key in keys],
            "metrics": [{"key": "quality", "judgeConfigId": self.mapping["judgeConfigId"], "results": results}],
        }
        return client.post(f"{self.runs}/import", json=body, headers={"Idempotency-Key": label})


def fingerprint(address, tables=EVIDENCE_TABLES):
    """The count and digest of each table's rows."""
    query = sql.SQL("""SELECT count(*), md5(string_agg(t::text, '' ORDER BY t::text COLLATE "C")) FROM {} t""")
    with psycopg.connect(address, options="-c timezone=UTC") as connection:
        names = connection.execute("SELECT tablename FROM pg_tables WHERE tablename ~ %s", [tables]).fetchall()
        return {name: connection.execute(query.format(sql.Identifier(name))).fetchone() for (name,) in names}
