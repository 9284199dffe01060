# Save as .gitlab-ci.yml. Set ANCHORGATE_SOURCE, ANCHORGATE_URL, ANCHORGATE_API_KEY and OPENAI_API_KEY as CI/CD variables.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables:
        LABEL: merge-request-$CI_MERGE_REQUEST_IID
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        LABEL: main

evaluate:
  image: node:22
  variables:
    # A failed check is for the gate to weigh.
    PROMPTFOO_FAILED_TEST_EXIT_CODE: "0"
  script:
    - npx --yes promptfoo eval --output results.json
  artifacts:
    paths: [results.json]

gate:
  image: python:3.12
  needs: [evaluate]
  script:
    - pip install "$ANCHORGATE_SOURCE"
    - >-
      anchorgate gate results.json --evaluation support-bot --key helpfulness --judge helpfulness-rubric
      --label "$LABEL" --baseline main --summary verdict.md --junit verdict.xml
  artifacts:
    when: always
    paths: [verdict.md]
    reports:
      junit: verdict.xml
