# Has the judge score the answers that people labelled. The echo provider hands each answer on unchanged.
prompts: ["{{answer}}"]
providers: [echo]
tests: file://labels.csv
defaultTest:
  options:
    provider: openai:chat:gpt-4.1-mini
  assert:
    - type: llm-rubric
      value: file://rubric.txt
      metric: helpfulness
