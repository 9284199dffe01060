"""CoNaLa's public human grades and judge scores, both on 0 to 4."""

import csv
from collections import defaultdict

from tests.support.shared import shared_path


def rows(name):
    with shared_path(f"data/conala/{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def judge_scores(judge):
    """By item; None where the reply held no score."""
    return {r["item_id"]: float(r["score"]) if r["score"] else None for r in rows("judge") if r["judge"] == judge}


def anchors(count):
    """Every seventh item, which takes in all five systems."""
    ratings = defaultdict(list)
    for row in rows("human"):
        ratings[row["item_id"]].append({"rater": row["rater"], "score": 25 * float(row["score"])})
    return [
        {"anchorKey": i["item_id"], "input": i["input"], "output": i["output"], "ratings": ratings[i["item_id"]]}
        for i in rows("items")[::7][:count]
    ]


def observations(anchors, judge):
    scores = judge_scores(judge)
    return [
        {"anchorKey": key, "parseOk": False} if scores[key] is None else {"anchorKey": key, "score": scores[key]}
        for key in (anchor["anchorKey"] for anchor in anchors)
    ]
